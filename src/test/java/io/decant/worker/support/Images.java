package io.decant.worker.support;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.zip.DeflaterOutputStream;

/** Makes disk images, most of them with QEMU's own tools. */
public final class Images {
  private static final int GRAIN = 64 << 10;
  private static final int TABLE_ENTRIES = 512;

  /** The kinds that {@link #random} makes. */
  public enum Kind {
    QCOW2("qcow2"),
    VMDK("vmdk"),
    VMDK_EXPORT("vmdk"),
    VDI("vdi"),
    VHD("vpc"),
    VHDX("vhdx");

    private final String driver;

    Kind(String driver) {
      this.driver = driver;
    }

    public String driver() {
      return driver;
    }
  }

  private Images() {}

  /** Writes {@code image} with a seeded size, layout and history, and returns how it was made. */
  public static String random(WorkerFixture fixture, Kind kind, long seed) {
    var random = new SplittableRandom(seed);
    int size = 512 * random.nextInt(2048, 16_384);
    byte[] disk = new byte[size];
    for (int i = random.nextInt(1, 6); i > 0; i--) {
      int length = random.nextInt(1, 200_000);
      int at = i == 1 ? size - length : random.nextInt(size - length);
      System.arraycopy(WorkerFixture.noise(seed + i, length), 0, disk, at, length);
      Arrays.fill(disk, at, at + length / 2, (byte) i);
    }
    if (kind == Kind.VMDK_EXPORT) {
      fixture.write("image", exportedVmdk(disk));
      return "an export of " + size + " bytes";
    }
    fixture.write("source.raw", disk);
    String options = options(kind, random);
    var script =
        new StringBuilder(
            "rm -f image; qemu-img convert -f raw -O %s %s source.raw image\n"
                .formatted(kind.driver(), options));
    for (int round = options.matches(".*(stream|fixed).*") ? 0 : random.nextInt(3);
        round > 0;
        round--) {
      if (kind == Kind.QCOW2) {
        script.append(pick(random, "qemu-img snapshot -c s" + round + " image\n", ""));
      }
      script.append("qemu-io -t unsafe -f ").append(kind.driver());
      for (int i = random.nextInt(1, 8); i > 0; i--) {
        int length = 512 * random.nextInt(1, 600);
        String verb = pick(random, "write -P " + i, "write -P 200", "write -z", "discard");
        script.append(
            " -c '%s %d %d'".formatted(verb, 512 * random.nextInt((size - length) / 512), length));
      }
      script.append(" image\n");
    }
    fixture.sh(script.toString());
    return script.toString();
  }

  private static String options(Kind kind, RandomGenerator random) {
    String cluster = "-o cluster_size=" + (1 << random.nextInt(9, 22));
    return switch (kind) {
      case QCOW2 ->
          pick(
              random,
              cluster,
              "-c " + cluster,
              "-c " + cluster + ",compression_type=zstd",
              cluster + ",compat=0.10",
              "-c " + cluster + ",compat=0.10",
              cluster + ",preallocation=metadata,lazy_refcounts=on",
              "-o extended_l2=on,cluster_size=" + (1 << random.nextInt(14, 22)),
              "-c -o extended_l2=on");
      case VMDK, VMDK_EXPORT ->
          pick(random, "", "-o zeroed_grain=on", "-o subformat=streamOptimized");
      case VDI -> pick(random, "", "-o static=on");
      case VHD ->
          pick(
              random,
              "",
              "-o force_size=on",
              "-o subformat=fixed",
              "-o subformat=fixed,force_size=on");
      case VHDX ->
          "-o log_size=1M,block_size="
              + pick(random, "1M", "2M,block_state_zero=off", "1M,subformat=fixed");
    };
  }

  private static String pick(RandomGenerator random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** A stream-optimized VMDK with its tables last, as VMware writes it and QEMU cannot. */
  public static byte[] exportedVmdk(byte[] disk) {
    ByteBuffer file =
        ByteBuffer.allocate(disk.length * 2 + 4 * GRAIN).order(ByteOrder.LITTLE_ENDIAN);
    putHeader(file, disk.length, -1);
    file.put(
            "# Disk DescriptorFile\nversion=1\nCID=1\nparentCID=ffffffff\ncreateType=\"streamOptimized\"\n"
                .getBytes(StandardCharsets.US_ASCII))
        .position(GRAIN);
    var tables = new ArrayList<Integer>();
    for (int first = 0; first < disk.length; first += GRAIN * TABLE_ENTRIES) {
      var grains = new ArrayList<Integer>();
      for (int at = first; at < Math.min(disk.length, first + GRAIN * TABLE_ENTRIES); at += GRAIN) {
        grains.add(
            putGrain(file, Arrays.copyOfRange(disk, at, Math.min(disk.length, at + GRAIN)), at));
      }
      tables.add(putTable(file, 1, grains));
    }
    int directory = putTable(file, 2, tables);
    pad(file.putLong(1).putInt(0).putInt(3));
    putHeader(file, disk.length, directory);
    return Arrays.copyOf(file.array(), file.position() + 512);
  }

  private static int putGrain(ByteBuffer file, byte[] grain, int offset) {
    if (Arrays.equals(grain, new byte[grain.length])) {
      return 0;
    }
    var packed = new ByteArrayOutputStream();
    try (var zlib = new DeflaterOutputStream(packed)) {
      zlib.write(grain);
    } catch (IOException impossible) {
      throw new AssertionError(impossible);
    }
    int sector = file.position() / 512;
    pad(file.putLong(offset / 512).putInt(packed.size()).put(packed.toByteArray()));
    return sector;
  }

  private static int putTable(ByteBuffer file, int type, List<Integer> entries) {
    pad(file.putLong(4).putInt(0).putInt(type));
    int start = file.position();
    entries.forEach(file::putInt);
    file.position(start + 4 * 512);
    return start / 512;
  }

  private static void putHeader(ByteBuffer file, int size, long directory) {
    file.putInt(0x564d444b)
        .putInt(3)
        .putInt(0x30001)
        .putLong(size / 512)
        .putLong(GRAIN / 512)
        .putLong(1)
        .putLong(1);
    file.putInt(TABLE_ENTRIES).putLong(0).putLong(directory).putLong(GRAIN / 512).put((byte) 0);
    pad(file.put(new byte[] {'\n', ' ', '\r', '\n'}).putShort((short) 1));
  }

  private static void pad(ByteBuffer file) {
    file.position(Math.ceilDiv(file.position(), 512) * 512);
  }
}
