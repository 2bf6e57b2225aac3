package io.decant.e2e.datavolume;

import static io.decant.e2e.support.Dv.NOW;
import static io.decant.e2e.support.Dv.fromClaim;
import static io.decant.e2e.support.Dv.fromUrl;
import static io.decant.e2e.support.Dv.storage;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.e2e.storage.DriverClass;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sizes that DataVolumes get, asked for or not. */
@OnCluster
class SizesClusterTest {
  private final Disk disk = new Disk(11);

  @Test
  void aBlankDiskHasExactlyItsSizeOnRealExt4(Sandbox sandbox) {
    Map<String, Long> sizes = Map.of("64Mi", 64L << 20, "512Mi", 512L << 20, "5Gi", 5L << 30);
    List<Dv> volumes =
        sizes.keySet().stream()
            .map(
                size ->
                    Dv.create(
                        sandbox,
                        "disk-" + size.toLowerCase(Locale.ROOT),
                        "source: {blank: {}}, preallocation: "
                            + !size.equals("5Gi")
                            + ", "
                            + storage("decant-image", size)))
            .toList();
    Claim[] claims = volumes.stream().map(Dv::claim).toArray(Claim[]::new);

    // Every byte of each disk has room, whether or not it was set aside.
    String seen =
        sandbox
            .shell()
            .mount(claims)
            .run(
                "for disk in /mnt/*/disk.img; do fallocate -l $(stat -c %s $disk) $disk; stat -c %s $disk; done");

    assertThat(seen.lines().map(Long::valueOf)).containsExactlyInAnyOrderElementsOf(sizes.values());
    Claim smallest = new Dv(sandbox, "disk-64mi").awaitFilled();
    assertThat(smallest.annotation(Annotations.PREALLOCATED)).isEqualTo("true");
    // The same disk needs a smaller claim in a directory.
    Dv.create(sandbox, "clone", fromClaim(smallest) + storage("decant-local", "64Mi"), NOW)
        .awaitFilled();
  }

  @Test
  void anImportTakesItsSizeFromTheImageUpToTheCap(
      Sandbox sandbox, FileServer server, @TempDir Path folder) throws IOException {
    Host.run(folder, "qemu-img create -q -f qcow2 huge.qcow2 101G");
    Dv fitting =
        Dv.create(
            sandbox,
            "fitting",
            fromUrl(server.serve("disk", disk.qcow2(folder))) + storage("decant-local", ""),
            NOW);
    Dv huge =
        Dv.create(
            sandbox,
            "huge",
            fromUrl(server.serve("huge", folder.resolve("huge.qcow2")))
                + storage("decant-local", ""),
            NOW);

    Host.run(folder, "gzip disk.raw");
    Dv compressed =
        Dv.create(
            sandbox,
            "compressed",
            fromUrl(server.serve("gzip", folder.resolve("disk.raw.gz")))
                + storage("decant-local", ""));

    disk.assertIn(fitting.awaitFilled());
    assertThat(Claims.requestedBytes(compressed.claim().get()))
        .isEqualTo(Sizes.required(Disk.SIZE, 0.06));
    assertThat(Claims.requestedBytes(fitting.claim().get()))
        .isEqualTo(Sizes.required(Disk.SIZE, 0.06));
    assertThat(huge.awaitPhase("Failed").awaitCondition("Ready", "SizeRequired").message())
        .contains("101Gi", "100Gi");
    Leaks.awaitNone(Meta.uid(huge.get()));
  }

  @ParameterizedTest(name = "on a class whose smallest volume has {0} bytes")
  @ValueSource(longs = {0, 64 << 20})
  void aDiskGoesFromBlockToFilesystemAndBackWithNoSize(long smallest, Sandbox sandbox) {
    TestStorage storage =
        TestStorage.in(
            sandbox,
            storageClass ->
                storageClass.setParameters(Map.of("smallest", Long.toString(smallest))));
    Claim first = storage.claim(sandbox, "first").block().size("16Mi").create();
    disk.writeTo(first);

    Claim files =
        Dv.create(
                sandbox,
                "files",
                fromClaim(first) + storage(storage.name(), "", "volumeMode: Filesystem"))
            .awaitFilled();
    Claim last =
        Dv.create(
                sandbox,
                "last",
                fromClaim(files)
                    + storage(
                        storage.name(), "", "volumeMode: Block", "accessModes: [ReadWriteOnce]"))
            .awaitFilled();

    disk.assertIn(files, last);
    assertThat(Claims.capacityBytes(last.get())).isEqualTo(Claims.capacityBytes(first.get()));
  }

  /** KubeVirt sizes a disk from its claim and, if that is less, from the room in its filesystem. */
  @Test
  void equalDisksGetEqualClaimsWhoseVolumesHaveAllThatRoom(Sandbox sandbox) {
    String xfs = sandbox.localClass(Map.of("plugin", "image", "fsType", "xfs"), _ -> {});
    String foreign =
        TestStorage.in(
                sandbox,
                TestStorage.awaitingConsumer()
                    .andThen(other -> other.setParameters(Map.of("fsType", "ext4"))))
            .name();
    Claim[] claims =
        Stream.of("decant-local", "decant-image", xfs, foreign)
            .map(
                name ->
                    Dv.create(
                            sandbox,
                            name,
                            "source: {blank: {}}, "
                                + storage(name, "256Mi", "volumeMode: Filesystem"))
                        .claim())
            .toArray(Claim[]::new);
    long required = Sizes.required(256 << 20, 0.06);
    assertThat(claims)
        .allSatisfy(claim -> assertThat(Claims.requestedBytes(claim.get())).isEqualTo(required));
    assertThat(
            sandbox.shell().mount(claims).run("df -B1 --output=avail /mnt/* | tail -n+2").lines())
        .hasSize(4)
        .allSatisfy(room -> assertThat(Long.parseLong(room.strip())).isGreaterThan(required));
    assertThat(Claims.capacityBytes(claims[3].get()))
        .as("the volume has room for a journal")
        .isEqualTo(Sizes.withJournal(256 << 20));
  }

  @ParameterizedTest
  @CsvSource({"decant-local, Filesystem", "decant-image, Filesystem", "decant-local, Block"})
  void theLastMebibyteArrivesInEveryClassAndMode(
      String className, String mode, Sandbox sandbox, FileServer server) {
    Claim source =
        Dv.create(
                sandbox,
                "source",
                fromUrl(server.serve("disk", disk.bytes()))
                    + storage(className, "4Mi", "volumeMode: " + mode),
                NOW)
            .awaitFilled();
    Claim[] clones =
        Stream.of("decant-local Filesystem", "decant-image Filesystem", "decant-local Block")
            .map(
                kind ->
                    Dv.create(
                            sandbox,
                            kind.toLowerCase(Locale.ROOT).replace(' ', '-'),
                            fromClaim(source)
                                + storage(
                                    kind.split(" ", -1)[0],
                                    "4Mi",
                                    "volumeMode: " + kind.split(" ", -1)[1]))
                        .claim())
            .toArray(Claim[]::new);
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(clones)
                .run(
                    "for disk in /mnt/*/disk.img /mnt/*block; do sha256sum <$disk | cut -c-64; done")
                .lines())
        .hasSize(3)
        .containsOnly(disk.checksum());
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy", "csi-clone", "snapshot"})
  void aCloneIntoALargerDataVolumeGetsALargerDisk(
      String strategy, Sandbox sandbox, FileServer server) {
    String className = DriverClass.in(sandbox, TestStorage.preferring(strategy)).name();
    Claim source =
        Dv.create(
                sandbox,
                "source",
                fromUrl(server.serve("disk", disk.bytes())) + storage(className, "8Mi"))
            .awaitFilled();
    Dv larger = Dv.create(sandbox, "larger", fromClaim(source) + storage(className, "32Mi"));
    Claim clone = larger.awaitFilled();
    assertThat(Meta.annotations(larger.get())).containsEntry(Annotations.CLONE_TYPE, strategy);
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(source, clone)
                .run(
                    "stat -c %s /mnt/source/disk.img /mnt/larger/disk.img; "
                        + Disk.checksumScript(clone))
                .lines())
        .containsExactly("" + (8 << 20), "" + (32 << 20), disk.checksum());
    Leaks.awaitNone(clone);
  }
}
