package io.decant.lab;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** {@code ./dev soak}: every fault after every write of the named workflows, or of all. */
public final class Soak {
  private static final int AT_ONCE = 60;

  private Soak() {}

  public static void main(String[] arguments) throws Exception {
    List<Workflow> workflows = new ArrayList<>();
    for (String word : arguments) {
      String name = word.strip().toUpperCase(Locale.ROOT).replace('-', '_');
      if (Stream.of(Workflow.values()).noneMatch(workflow -> workflow.name().equals(name))) {
        System.err.println("error: '" + word + "' is none of " + List.of(Workflow.values()));
        System.exit(2);
      }
      workflows.add(Workflow.valueOf(name));
    }
    List<String> findings = new ArrayList<>();
    try (var ordeal =
        new Ordeal(
            Lab.shared(),
            workflows.isEmpty() ? List.of(Workflow.values()) : workflows,
            List.of())) {
      List<Ordeal.Plan> plans = ordeal.everyPlan();
      for (int done = 0; done < plans.size(); done += AT_ONCE) {
        int next = Math.min(plans.size(), done + AT_ONCE);
        List<String> more = ordeal.run(plans.subList(done, next), Duration.ofSeconds(60));
        more.forEach(System.out::println);
        findings.addAll(more);
        System.out.printf(
            "%d of %d runs, %d faults struck, %d findings%n",
            next, plans.size(), ordeal.struck(), findings.size());
      }
    } catch (RuntimeException stuck) {
      stuck.printStackTrace();
      System.exit(1);
    }
    System.exit(findings.isEmpty() ? 0 : 1);
  }
}
