package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.worker.support.Lab;
import io.decant.worker.support.Sources;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a Filesystem volume holds after an import, and what it is protected from. */
class VolumeTest {
  @TempDir Path folder;
  private Lab lab;

  @BeforeEach
  void start() {
    lab = new Lab(folder);
  }

  private String stat(Lab.Result result, String format) {
    return lab.sh("stat -c $1 $2", format, result.succeeded().disk().toString());
  }

  @Test
  void aDiskGrowsToWhatIsUsableAndStaysSparse() {
    Target gibibyte = new Target(lab.volume().volume(), "t", false, 1L << 30, 0.06, 0, false);
    Lab.Result result = lab.load(Sources.file(lab.disk("disk", 1)), gibibyte);
    assertThat(stat(result, "%s,%a")).isEqualTo(966 * Lab.MIB + ",660");
    assertThat(Long.parseLong(stat(result, "%b")) * 512).isLessThan(2 * Lab.MIB);
    assertThat(result.report().virtualSize()).isEqualTo(6 * Lab.MIB);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBlankDiskHasTheSizeAskedFor(boolean preallocate) {
    Target target =
        new Target(lab.volume().volume(), "t", false, 1L << 30, 0.06, 8 * Lab.MIB, preallocate);
    Lab.Result result = lab.load(new Sources(ImageSource.Kind.BLANK, ""), target);
    result.holds(lab.write("zeros", new byte[8 * Lab.MIB]));
    assertThat(Long.parseLong(stat(result, "%b")) * 512 >= 8 * Lab.MIB).isEqualTo(preallocate);
  }

  @Test
  void someonesDataIsKeptUnlessReplacingItWasAskedFor() {
    Sources disk = Sources.file(lab.disk("disk", 1));
    Target target = lab.volume();
    lab.sh("echo mine >$1/notes", target.volume().path());
    lab.load(disk, target).failed("TargetNotEmpty", "notes");
    assertThat(Path.of(target.volume().path(), "notes")).hasContent("mine");
    lab.load(disk, new Target(target.volume(), "t", true, 1L << 30, 0, 1, false))
        .holds(lab.path("disk"));
  }

  @Test
  void aRepeatOfAFinishedTransferChangesNothingAndAnotherIsRefused() {
    Sources disk = Sources.file(lab.disk("disk", 1));
    Target target = lab.volume();
    String inode = stat(lab.load(disk, target), "%i,%y");
    assertThat(stat(lab.load(disk, target), "%i,%y")).isEqualTo(inode);
    assertThat(
            lab.load(disk, new Target(target.volume(), "other", false, 1L << 30, 0, 1, false))
                .report()
                .reason())
        .isEqualTo("TargetNotEmpty");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--format=gnu -z", "--format=pax --zstd", "--format=pax --sparse-version=0.1"})
  void anArchiveIsUnpackedAsItWasPacked(String options) {
    lab.sh(
        CopyTest.TREE
            + "find tree -exec touch -h -d @1500000000 {} +; tar -C tree -S $1 -cf archive .",
        options);
    Lab.Result result = lab.unpack("archive").succeeded();
    assertThat(lab.listing(result.root())).isEqualTo(lab.listing(lab.path("tree")));
    assertThat(Long.parseLong(lab.sh("du -sk $1 | cut -f1", result.root().toString())))
        .isLessThan(5000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      quoteCharacter = '"',
      textBlock =
          """
      tar -Pcf archive --transform 's,.*,../../../outside/canary,' file :: leads out
      ln -s $PWD/outside link; tar -cf archive link; tar -rf archive --transform 's,.*,link/canary,' file :: through a link
      ln file hard; tar -Pcf archive --transform 's,^file,../../../outside/canary,RS' file hard :: leads out
      ln -s $PWD/outside link; ln file hard; tar -cf archive --transform 's,^file,link/canary,RS' link file hard :: through a link
      """)
  void anArchiveCannotReachOutside(String script, String words) {
    lab.sh("mkdir outside; echo safe >outside/canary; echo evil >file; " + script);
    lab.unpack("archive").failed("UnsafePath", words);
    assertThat(lab.sh("cat outside/*; stat -c %h outside/canary")).isEqualTo("safe\n1");
  }

  @Test
  void aLaterEntryReplacesALinkAndIsNotWrittenThroughIt() {
    lab.sh(
        "echo safe >canary; ln -s $PWD/canary x; tar -cf archive x; rm x; echo new >x; chmod 4755 x; tar -rf archive x");
    Path root = lab.unpack("archive").succeeded().root();
    assertThat(lab.sh("cat canary $1/x; stat -c %a $1/x", root.toString()))
        .isEqualTo("safe\nnew\n755");
  }

  @Test
  void whatIsNoTarArchiveIsNamed() {
    lab.disk("disk", 1);
    lab.sh("zip -q a.zip disk; echo '<html>' >page");
    lab.sh("tar --format=v7 -cf old page");
    assertThat(lab.unpack("old").succeeded().root().resolve("page")).hasContent("<html>");
    lab.unpack("disk").failed("UnsupportedFormat", "disk image");
    lab.unpack("a.zip").failed("UnsupportedFormat", "zip archive");
    lab.unpack("page").failed("UnsupportedFormat", "HTML page");
  }
}
