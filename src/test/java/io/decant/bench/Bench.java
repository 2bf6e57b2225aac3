package io.decant.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** {@code ./dev bench}: runs the named cases, or all, and prints one table. */
public final class Bench {
  private Bench() {}

  /** With {@code --check} first, only the names are checked, which needs no cluster. */
  public static void main(String[] arguments) {
    List<String> names =
        Stream.of(arguments).filter(word -> !word.matches("--check|--limited")).toList();
    List<Case> all =
        Stream.of(
                TransferCases.all(),
                StorageCloneCases.all(),
                UploadCases.all(),
                ProvisioningCases.all(),
                DriverCases.all(),
                FleetCases.all(),
                PaceCases.all(),
                MoveCases.all(),
                ScaleCases.all())
            .flatMap(List::stream)
            .toList();
    for (String name : names) {
      if (all.stream().noneMatch(one -> one.answersTo(name))) {
        System.err.println("error: no case begins with '" + name + "'. The cases are:");
        all.forEach(one -> System.err.println("  " + one.name()));
        System.exit(2);
      }
    }
    if (!List.of(arguments).contains("--check")) {
      boolean sound =
          run(
              List.of(arguments).contains("--limited"),
              all.stream()
                  .filter(one -> names.isEmpty() || names.stream().anyMatch(one::answersTo))
                  .toList());
      System.exit(sound ? 0 : 1);
    }
  }

  /** False if a case failed or gave wrong bytes. A missed target is shown, but is no failure. */
  private static boolean run(boolean limited, List<Case> cases) {
    List<String> table = new ArrayList<>(List.of(Row.HEADER));
    boolean sound = true;
    try (var rig = new Rig(limited)) {
      for (Case one : cases) {
        System.err.println("==> " + one.name());
        try (var sandbox = rig.newSandbox()) {
          for (Row row : one.measurement().run(rig, sandbox)) {
            table.add(row.format(one.name()));
            System.err.println(table.getLast());
          }
          sandbox.empty();
        } catch (AssertionError | RuntimeException failure) {
          failure.printStackTrace();
          table.add(Row.failure().format(one.name()));
          sound = false;
        }
      }
      System.out.println();
      table.forEach(System.out::println);
      System.out.printf(
          "%n%d processors. Limits of the worker pods: %s. Each case checked its bytes.%n",
          Runtime.getRuntime().availableProcessors(), rig.workerLimits());
    }
    return sound;
  }
}
