package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Images;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OVAs, and archives of a VMware VM's folder. */
class ExportedVmTest {
  /** {@code split TYPE} makes vm.vmdk and three extents of 2 MiB. */
  private static final String TOOLS =
      """
      describe() { printf '# Disk DescriptorFile\\r\\nparentCID=ffffffff\\r\\ncreateType="custom"\\r\\n'; printf 'RW %s\\r\\n' "$@"; }
      extents() {
        for n in 1 2 3; do
          dd if=disk of=vm-f00$n.vmdk bs=2M skip=$((n - 1)) count=1 status=none
          qemu-img convert -f raw -O vmdk -o subformat=twoGbMaxExtentSparse vm-f00$n.vmdk x.vmdk; mv x-s001.vmdk vm-s00$n.vmdk
        done
        describe '4096 SPARSE "vm-s00'{1,2,3}'.vmdk"' >vm.vmdk
        describe '4096 FLAT "vm-f00'{1,2,3}'.vmdk" 0' >flat.vmdk
      }
      esxi() { cp disk vm-flat.vmdk; describe '12288 VMFS "vm-flat.vmdk"' >vm.vmdk; seq 300000 >vmware.log; }
      ova() { echo '<Envelope/>' >vm.ovf; openssl "${@:-sha256}" >vm.mf; }
      chunks() {
        split -d -a9 -b 120K a.vmdk a.vmdk.
        echo "<File ovf:href='a.vmdk' ovf:size='$(stat -c %s a.vmdk)' ovf:chunkSize='122880'/>" >vm.ovf
      }
      """;

  @TempDir Path folder;
  private WorkerFixture fixture;
  private Path disk;

  @BeforeEach
  void makeDisk() {
    fixture = new WorkerFixture(folder);
    disk = fixture.disk("disk", 1);
    fixture.write("a.vmdk", Images.exportedVmdk(fixture.read("disk")));
  }

  private ImageSourceBuilder make(String script) {
    fixture.sh(TOOLS + "(" + script + ") >file");
    return ImageSourceBuilder.file(fixture.path("file"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ova sha1 a.vmdk; head -c 8k disk >vm.nvram; tar -c vm.ovf vm.mf a.vmdk vm.nvram",
        "ova sha512 a.vmdk; tar -cz vm.ovf a.vmdk vm.mf",
        "ova sha256 a.vmdk; sed -i 's/$/\\r/' vm.mf; tar -cz a.vmdk vm.mf vm.ovf",
        "ova md5 disk; tar -c disk vm.mf",
        "chunks; tar -c vm.ovf a.vmdk.0*",
        "chunks; openssl sha256 a.vmdk.0* a.vmdk >vm.mf; tar -cz vm.ovf vm.mf a.vmdk.0*",
        "chunks; openssl sha256 a.vmdk.0* >vm.mf; tar -cz vm.ovf a.vmdk.0* vm.mf",
        "esxi; tar -cz vm.vmdk vm-flat.vmdk vmware.log",
        "esxi; cp disk vm-ctk.vmdk; mkdir my\\ vm; mv vm* my\\ vm; tar -c --sort=name my\\ vm",
        "extents; tar -cz vm.vmdk vm-s*",
        "extents; tar -c vm-s* vm.vmdk",
        "extents; tar -cz vm-s003.vmdk vm-s001.vmdk vm.vmdk vm-s002.vmdk",
        "extents; zip -q - vm-s002.vmdk vm-s001.vmdk vm-s003.vmdk vm.vmdk | cat",
        "extents; tar -cz vm-f* flat.vmdk",
        "extents; tar -cz flat.vmdk vm-f003.vmdk vm-f002.vmdk vm-f001.vmdk",
        "extents; describe '4096 FLAT \"vm-f001.vmdk\"' '4096 ZERO' '4096 FLAT \"disk\" 8192' >d; tar -cz d disk vm-f001.vmdk"
      })
  void theDiskIsPutTogetherAndMeasured(String script) {
    ImageSourceBuilder file = make(script);
    fixture.load(file).holds(disk);
    assertThat(fixture.worker().run(new Job.MeasureImage(file.build())).virtualSize())
        .isEqualTo(6 * MIB);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      quoteCharacter = '`',
      textBlock =
          """
      ova sha256 disk; sed -i s/disk/a.vmdk/ vm.mf; tar -c vm.ovf vm.mf a.vmdk :: ChecksumError :: a.vmdk
      ova sha1 disk; sed -i s/disk/A.VMDK/ vm.mf; tar -cz a.vmdk vm.mf :: ChecksumError :: a.vmdk
      sha256sum disk | sed s/disk/a.vmdk/ >vm.mf; tar -c a.vmdk vm.mf :: ChecksumError :: a.vmdk
      ova sha3-256 a.vmdk; tar -c vm.ovf vm.mf a.vmdk :: UnsupportedFormat :: SHA3-256
      echo 'SHA256(a.vmdk)= abc' >vm.mf; tar -c vm.mf a.vmdk :: UnsupportedFormat :: 3 digits
      echo 'SHA256(a.vmdk): abc' >vm.mf; tar -c vm.mf a.vmdk :: UnsupportedFormat :: cannot be read
      ova sha256 disk; tar -cz disk vm.mf :: UnsupportedFormat :: cannot be checked
      chunks; openssl sha1 a.vmdk.0* >vm.mf; sed -i '2s/ .*/ 0123456789012345678901234567890123456789/' vm.mf; tar -c vm.ovf vm.mf a.vmdk.0* :: ChecksumError :: a.vmdk.000000001
      split -d -a9 -b 2M disk d.; tar -cz d.*0 d.*2 :: CorruptImage :: does not follow
      cp disk a.vmdk; chunks; tar -cz vm.ovf a.vmdk.00000000* :: CorruptImage :: hold 1228800 bytes
      esxi; truncate -s 5M vm-flat.vmdk; tar -cz vm* :: CorruptImage :: has not the size
      esxi; tar -c vm.vmdk vmware.log :: UnsupportedFormat :: needs vm-flat.vmdk
      esxi; sed s/ffffffff/1234abcd/ vm.vmdk >vm-000001.vmdk; tar -cz vm-flat.vmdk vm.vmdk vm-0* :: UnsupportedFormat :: snapshot
      describe "12288 FLAT \\"$PWD/disk\\" 0" >vm.vmdk; tar -c vm.vmdk :: UnsupportedFormat :: not in the archive
      mkdir d; describe '12288 FLAT "../disk" 0' >d/vm.vmdk; tar -c d :: UnsupportedFormat :: not in the archive
      extents; tar -cz vm.vmdk vm-s001.vmdk vm-s003.vmdk :: UnsupportedFormat :: needs vm-s002.vmdk
      extents; tar -cz vm-f* :: UnsupportedFormat :: descriptor is not in the archive
      extents; describe '4096 FLAT "vm-f00'{2,1,3}'.vmdk"' >vm.vmdk; tar -cz vm-f* vm.vmdk :: CorruptImage :: not those
      extents; describe '2048 FLAT "disk" 1' >vm.vmdk; tar -cz disk vm.vmdk :: UnsupportedFormat :: must come before
      extents; tar -cz vm.vmdk vm-s* a.vmdk :: SeveralDisks :: vm.vmdk, a.vmdk
      """)
  void anythingInDoubtIsRefusedByName(String script, String reason, String words) {
    fixture.load(make(script)).failed(reason, words);
  }

  @ParameterizedTest
  @CsvSource({
    "extents; tar -cz a.vmdk vm-s* vm.vmdk, vm.vmdk",
    "extents; tar -c vm.vmdk vm-s* flat.vmdk vm-f*, flat.vmdk",
    "esxi; sed s/ffffffff/1234abcd/ vm.vmdk >vm-000001.vmdk; tar -cz vm*, vm.vmdk",
    "esxi; tar -cz vm* a.vmdk, vm-flat.vmdk"
  })
  void oneOfSeveralIsSelectedByItsDescriptor(String script, String member) {
    fixture.load(make(script).member(member)).holds(disk);
  }
}
