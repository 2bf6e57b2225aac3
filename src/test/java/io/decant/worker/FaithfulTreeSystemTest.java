package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.io.StreamSource;
import io.decant.worker.io.TransparentWrapper;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Installation;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What copies and archives keep of files besides their bytes. Needs root. */
class FaithfulTreeSystemTest {
  private static final String AS_WORKER = "setpriv --reuid 107 --regid 107 --clear-groups";
  private static final String TREE =
      """
      mkdir -p tree/shared; cd tree; echo secret >private; echo plain >shared/plain; mkfifo pipe; echo tool >tool
      chown 5:6 private shared pipe; chmod 600 private; setfacl -m u:1234:r private pipe
      setfattr -n user.binary -v 0x00ff0a3d private shared .; setfattr -n user.empty tool; chmod 555 tool
      setfacl -m g:77:rx -d -m g:78:rwx shared
      """;

  @TempDir Path folder;
  private WorkerFixture fixture;
  private LoopStorage storage;
  private Volume source;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
    fixture.sh(TREE);
    source = new Volume(fixture.path("tree").toString(), false);
  }

  @AfterEach
  void release() {
    storage.close();
  }

  private String attributes(String root, String format) {
    return fixture.sh(
        """
        cd "$1"; find . -mindepth 1 -path ./lost+found -prune -o -print | sort | while read -r file; do
          stat -c "%n $2" "$file"; getfattr -h -d -m - -e hex "$file" | sort
        done
        getfattr -e hex -n user.binary .
        """,
        root, format);
  }

  private void assertKept(WorkerFixture.Result result, String format) {
    assertThat(attributes(result.succeeded().root().toString(), format))
        .contains("system.posix_acl_default", "user.empty")
        .isEqualTo(attributes("tree", format));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCopyKeepsAttributesAndAclsInOnePodOrTwo(boolean twoPods) throws IOException {
    Target target = fixture.volume();
    fixture.sh("setcap cap_net_raw+p tree/tool; setfacl -d -m u:9:rwx $1", target.volume().path());
    assertKept(new TransferRunner(fixture).copy(twoPods, source, target), "%a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoneDiskKeepsThemToo(boolean twoPods) throws IOException {
    fixture.sh("rm -r tree/{shared,pipe,tool}; mv tree/private tree/disk.img");
    Path copy =
        new TransferRunner(fixture).copy(twoPods, source, fixture.volume()).succeeded().disk();
    assertThat(fixture.sh("getfacl -cn $1; getfattr -e hex -d $1", copy.toString()))
        .contains("user:1234:r--", "group::---", "user.binary=0x00ff0a3d");
  }

  @Test
  void whatCannotBeKeptIsNamed() {
    Target plain =
        new Target(storage.mount("plain", "-t ramfs none"), "t", "t", false, 0, 0, 0, false);
    fixture
        .run(new Job.Copy(source, plain, true), plain)
        .failed("AttributeNotKept", "not supported");

    fixture.sh("chown -R 107:107 tree; setcap cap_net_raw+p tree/tool");
    var worker = new Installation(fixture);
    Target target = fixture.volume();
    fixture.sh("chown 107 $1", target.volume().path());
    var copy = new Job.Copy(source, target, false);
    worker.run(AS_WORKER, copy, target).failed("AttributeNotKept", "security.capability of tool");
    fixture.sh("setcap -r tree/tool");
    assertKept(worker.run(AS_WORKER, copy, target), "%a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar --xattrs", "tar --xattrs --acls", "bsdtar --format=pax"})
  void anArchiveKeepsOwnersWhenAsked(String tar) {
    fixture.sh("setcap cap_net_raw+p tree/tool; $1 -C tree -cf file .", tar);
    ImageSource file = ImageSourceBuilder.file(fixture.path("file")).build();
    Target owned = fixture.volume();
    assertKept(
        fixture.run(new Job.Import(file, Job.Content.ARCHIVE, owned, true), owned), "%a %u:%g");

    fixture.sh("setcap -r tree/tool");
    WorkerFixture.Result plain = fixture.unpack("file");
    assertKept(plain, "%a");
    assertThat(fixture.sh("stat -c %u $1/private", plain.root().toString())).isEqualTo("0");
  }

  @Test
  void anAclThatNamesAUserIsRefused() {
    fixture.sh("setfacl -m u:nobody:r tree/private; tar --acls -C tree -cf file .");
    fixture.unpack("file").failed("AttributeNotKept", "private", "user:nobody");
  }

  @Test
  void anIncrementalArchivesDirectoriesCarryData() {
    fixture.sh("tar --listed-incremental=state -V label -cf file tree/shared tree/tool");
    Path root = fixture.unpack("file").succeeded().root();
    assertThat(fixture.sh("cd $1; cat tree/shared/plain tree/tool; ls", root.toString()))
        .isEqualTo("plain\ntool\ntree");
  }

  /** The marker is changed in the filesystem's backing file, below the page cache. */
  @Test
  void storageThatLosesAFilesBytesIsNoticed() {
    Target target = storage.filesystem("ext4", 64, 0);
    fixture.sh("echo a-marker-to-damage >tree/marked; tar -C tree -cf file marked");
    String damage =
        """
        sync -f $1; at=$(grep -abo a-marker-to-damage fs0.img | cut -d: -f1)
        printf X | dd of=fs0.img bs=1 seek=$at conv=notrunc status=none
        """;
    var archive =
        new TransparentWrapper(
            new StreamSource(new ByteArrayInputStream(fixture.read("file")), -1)) {
          @Override
          public void finish() {
            fixture.sh(damage, target.volume().path());
          }
        };
    var progress = new Progress();
    var importer =
        new Importer(
            Origin.once(archive, "", progress),
            ImageSourceBuilder.http("").build(),
            folder,
            WorkerFixture.HASTY,
            progress);
    assertThatThrownBy(() -> importer.unpack(target, false))
        .hasMessageContaining("marked did not keep what was written");
    assertThat(Path.of(target.volume().path(), "marked")).doesNotExist();
  }
}
