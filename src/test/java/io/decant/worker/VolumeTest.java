package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.protocol.UploadWire;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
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
  private WorkerFixture fixture;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
  }

  private String stat(WorkerFixture.Result result, String format) {
    return fixture.sh("stat -c $1 $2", format, result.succeeded().disk().toString());
  }

  @Test
  void aDiskGrowsToWhatIsUsableAndStaysSparse() {
    Target gibibyte =
        new Target(fixture.volume().volume(), "t", "t", false, 1L << 30, 0.06, 0, false);
    WorkerFixture.Result result =
        fixture.load(ImageSourceBuilder.file(fixture.disk("disk", 1)), gibibyte);
    assertThat(stat(result, "%s,%a")).isEqualTo(966 * WorkerFixture.MIB + ",660");
    assertThat(Long.parseLong(stat(result, "%b")) * 512).isLessThan(2 * WorkerFixture.MIB);
    assertThat(result.report().virtualSize()).isEqualTo(6 * WorkerFixture.MIB);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBlankDiskHasTheSizeAskedFor(boolean preallocate) {
    Target target =
        new Target(
            fixture.volume().volume(),
            "t",
            "t",
            false,
            1L << 30,
            0.06,
            8 * WorkerFixture.MIB,
            preallocate);
    WorkerFixture.Result result =
        fixture.load(new ImageSourceBuilder(ImageSource.Kind.BLANK, ""), target);
    result.holds(fixture.write("zeros", new byte[8 * WorkerFixture.MIB]));
    assertThat(Long.parseLong(stat(result, "%b")) * 512 >= 8 * WorkerFixture.MIB)
        .isEqualTo(preallocate);
  }

  @Test
  void someonesDataIsKeptUnlessReplacingItWasAskedFor() {
    ImageSourceBuilder disk = ImageSourceBuilder.file(fixture.disk("disk", 1));
    Target target = fixture.volume();
    fixture.sh("echo mine >$1/notes", target.volume().path());
    fixture.load(disk, target).failed("TargetNotEmpty", "notes");
    assertThat(Path.of(target.volume().path(), "notes")).hasContent("mine");
    fixture
        .load(disk, new Target(target.volume(), "t", "t", true, 1L << 30, 0, 1, false))
        .holds(fixture.path("disk"));
  }

  @Test
  void aRepeatOfAFinishedTransferChangesNothingAndAnotherIsRefused() {
    ImageSourceBuilder disk = ImageSourceBuilder.file(fixture.disk("disk", 1));
    Target target = fixture.volume();
    String inode = stat(fixture.load(disk, target), "%i,%y");
    assertThat(stat(fixture.load(disk, target), "%i,%y")).isEqualTo(inode);
    assertThat(
            fixture
                .load(
                    disk,
                    new Target(target.volume(), "other", "other", false, 1L << 30, 0, 1, false))
                .report()
                .reason())
        .isEqualTo("TargetNotEmpty");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--format=gnu -z", "--format=pax --zstd", "--format=pax --sparse-version=0.1"})
  void anArchiveIsUnpackedAsItWasPacked(String options) {
    fixture.sh(
        CopyTest.TREE
            + "find tree -exec touch -h -d @1500000000 {} +; tar -C tree -S $1 -cf archive .",
        options);
    WorkerFixture.Result result = fixture.unpack("archive").succeeded();
    assertThat(fixture.listing(result.root())).isEqualTo(fixture.listing(fixture.path("tree")));
    assertThat(Long.parseLong(fixture.sh("du -sk $1 | cut -f1", result.root().toString())))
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
    fixture.sh("mkdir outside; echo safe >outside/canary; echo evil >file; " + script);
    fixture.unpack("archive").failed("UnsafePath", words);
    assertThat(fixture.sh("cat outside/*; stat -c %h outside/canary")).isEqualTo("safe\n1");
  }

  @Test
  void aLaterEntryReplacesALinkAndIsNotWrittenThroughIt() {
    fixture.sh(
        "echo safe >canary; ln -s $PWD/canary x; tar -cf archive x; rm x; echo new >x; chmod 4755 x; tar -rf archive x");
    Path root = fixture.unpack("archive").succeeded().root();
    assertThat(fixture.sh("cat canary $1/x; stat -c %a $1/x", root.toString()))
        .isEqualTo("safe\nnew\n755");
  }

  @Test
  void anArchiveCannotMakeADevice() {
    fixture.sh("tar -C /dev -cf archive null");

    fixture.unpack("archive").failed("UnsupportedFormat", "is a device");
  }

  @Test
  void onlyTheClaimsPasswordUploadsToIt() throws IOException {
    Path disk = fixture.disk("disk", 1);
    String wrong = "q".repeat(UploadWire.PASSWORD_BYTES);

    new TransferRunner(fixture).upload(fixture.read("disk"), fixture.volume(), wrong).holds(disk);
  }

  @Test
  void whatIsNoTarArchiveIsNamed() {
    fixture.disk("disk", 1);
    fixture.sh("zip -q a.zip disk; echo '<html>' >page");
    fixture.sh("tar --format=v7 -cf old page");
    assertThat(fixture.unpack("old").succeeded().root().resolve("page")).hasContent("<html>");
    fixture.unpack("disk").failed("UnsupportedFormat", "disk image");
    fixture.unpack("a.zip").failed("UnsupportedFormat", "zip archive");
    fixture.unpack("page").failed("UnsupportedFormat", "HTML page");
  }
}
