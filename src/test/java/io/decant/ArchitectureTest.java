package io.decant;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the packages to the order that docs/architecture.md gives. */
class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.decant");

  /** A package may use those in its own row and below. */
  private static final List<List<String>> ROWS =
      List.of(
          List.of("web", "metrics"),
          List.of("cron", "upload", "datavolume", "annotation", "populator"),
          List.of("plan", "provision"),
          List.of("storage", "access"),
          List.of("cluster", "api"),
          List.of("reconcile"),
          List.of("worker", "agent"),
          List.of("protocol"));

  @Test
  void dependenciesPointOneWay() {
    classes().should().resideInAnyPackage(packages(ROWS)).check(SOURCE);
    for (int row = 1; row < ROWS.size(); row++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(ROWS.subList(row, row + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(ROWS.subList(0, row)))
          .check(SOURCE);
    }
    slices().matching("io.decant.(*)..").should().beFreeOfCycles().check(SOURCE);
  }

  @Test
  void theWorkerAndTheAgentStandAlone() {
    noClasses()
        .that()
        .resideInAnyPackage("io.decant.worker..", "io.decant.agent..", "io.decant.protocol..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jakarta..", "io.fabric8..", "org.eclipse.microprofile..")
        .check(SOURCE);
    for (String program : List.of("io.decant.worker..", "io.decant.agent..")) {
      noClasses()
          .that()
          .resideOutsideOfPackage(program)
          .should()
          .dependOnClassesThat()
          .resideInAPackage(program)
          .check(SOURCE);
    }
  }

  @Test
  void oneClassBuildsPods() {
    noClasses()
        .that()
        .doNotHaveSimpleName("WorkerPod")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(PodBuilder.class)
        .check(SOURCE);
  }

  private static String[] packages(List<List<String>> rows) {
    return rows.stream()
        .flatMap(List::stream)
        .map(name -> "io.decant." + name + "..")
        .toArray(String[]::new);
  }
}
