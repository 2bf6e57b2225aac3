package io.decant.lab;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * {@code ./dev soak}: the named faults after every write of the named workflows, or all of each.
 */
public final class Soak {
  private static final int AT_ONCE = 60;

  private Soak() {}

  public static void main(String[] arguments) throws Exception {
    List<String> names =
        Stream.of(arguments)
            .map(word -> word.strip().toUpperCase(Locale.ROOT).replace('-', '_'))
            .toList();
    List<String> known =
        Stream.of(Workflow.values(), Fault.values())
            .flatMap(Stream::of)
            .map(Object::toString)
            .toList();
    if (!known.containsAll(names)) {
      System.err.println("error: each argument must be one of " + known);
      System.exit(2);
    }
    List<String> findings = new ArrayList<>();
    try (var campaign =
        new FaultCampaign(Lab.shared(), namedOrAll(Workflow.values(), names), List.of())) {
      List<FaultCampaign.Plan> plans =
          campaign.everyPlan().stream()
              .filter(plan -> namedOrAll(Fault.values(), names).contains(plan.fault()))
              .toList();
      for (int done = 0; done < plans.size(); done += AT_ONCE) {
        int next = Math.min(plans.size(), done + AT_ONCE);
        List<String> more = campaign.run(plans.subList(done, next), Duration.ofSeconds(60));
        more.forEach(System.out::println);
        findings.addAll(more);
        System.out.printf(
            "%d of %d runs, %d faults struck, %d findings%n",
            next, plans.size(), campaign.struck(), findings.size());
      }
    } catch (RuntimeException stuck) {
      stuck.printStackTrace();
      System.exit(1);
    }
    System.exit(findings.isEmpty() ? 0 : 1);
  }

  private static <E extends Enum<E>> List<E> namedOrAll(E[] all, List<String> names) {
    List<E> named = Stream.of(all).filter(each -> names.contains(each.name())).toList();
    return named.isEmpty() ? List.of(all) : named;
  }
}
