package io.decant;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the packages to the order that docs/design/architecture.md gives. */
class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.decant");

  /** A package may use those in its own row and below. */
  private static final List<List<String>> ROWS =
      List.of(
          List.of("web", "metrics"),
          List.of("cron", "upload", "datavolume", "datasource", "move"),
          List.of("transfer"),
          List.of("local"),
          List.of("provision", "config"),
          List.of("security"),
          List.of("kube"),
          List.of("runtime"),
          List.of("reconcile"),
          List.of("api"),
          List.of("worker", "agent"),
          List.of("protocol"));

  /** The same among the parts of a transfer. */
  private static final List<List<String>> TRANSFER_ROWS =
      Stream.of(
              "phase",
              "nodecopy",
              "pod",
              "limit",
              "plan",
              "status",
              "request",
              "temporary",
              "model")
          .map(name -> List.of("transfer." + name))
          .toList();

  @Test
  void dependenciesPointOneWay() {
    classes().should().resideInAnyPackage(packages(ROWS)).check(SOURCE);
    for (List<List<String>> rows : List.of(ROWS, TRANSFER_ROWS)) {
      for (int row = 1; row < rows.size(); row++) {
        noClasses()
            .that()
            .resideInAnyPackage(packages(rows.subList(row, row + 1)))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packages(rows.subList(0, row)))
            .check(SOURCE);
      }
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
  void noTwoClassesShareAName() {
    assertThat(SOURCE.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .hasSizeGreaterThan(200)
        .doesNotHaveDuplicates();
  }

  /** The compiler copies a constant into its user, so this goes by the sources. */
  @Test
  void onlyTheProjectionWritesAStatusAndNoDecisionReadsOne() throws IOException {
    var status =
        Pattern.compile(
            "Annotations\\.(STATE|SOURCE|PHASE|REASON|MESSAGE|TIMELINE|BYTES_\\w+|POD_(PHASE|READY|RESTARTS)|CLONE_(PHASE|OF)|TRANSFER)\\b");
    Set<String> users = new TreeSet<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (status.matcher(Files.readString(file)).find()) {
          users.add(file.getFileName().toString().replace(".java", ""));
        }
      }
    }

    assertThat(users)
        .containsExactly(
            "ClaimProjection",
            "ReleaseMigration",
            "StatusMarks",
            "TransferLister",
            "TransferRecords",
            "UnsignedStatus");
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
