package io.decant.e2e.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/**
 * A small disk of seeded noise with a hole in the middle, and the ways to compare a volume with it.
 */
public final class Disk {
  public static final int SIZE = 4 << 20;

  private final byte[] bytes = new byte[SIZE];

  public Disk(long seed) {
    new Random(seed).nextBytes(bytes);
    Arrays.fill(bytes, 1 << 19, SIZE - (1 << 19), (byte) 0);
    // A boot sector's signature, without which an import would warn.
    bytes[510] = 0x55;
    bytes[511] = (byte) 0xaa;
  }

  public byte[] bytes() {
    return bytes.clone();
  }

  /** Serves it without ranges, and stops after three quarters until the latch opens. */
  public HttpHandler halting(CountDownLatch rest) {
    return exchange -> {
      exchange.sendResponseHeaders(200, SIZE);
      exchange.getResponseBody().write(bytes, 0, SIZE / 4 * 3);
      exchange.getResponseBody().flush();
      try {
        rest.await();
      } catch (InterruptedException stopped) {
        throw new InterruptedIOException();
      }
      exchange.getResponseBody().write(bytes, SIZE / 4 * 3, SIZE / 4);
    };
  }

  /** As {@code qemu-img} compresses it. */
  public Path qcow2(Path folder) throws IOException {
    Files.write(folder.resolve("disk.raw"), bytes);
    Host.run(folder, "qemu-img convert -c -O qcow2 disk.raw disk.qcow2");
    return folder.resolve("disk.qcow2");
  }

  /** Writes it to each claim from one pod, without Decant, keeping the hole. */
  public void writeTo(Claim... claims) {
    try (FileServer server = new FileServer()) {
      StringBuilder script = new StringBuilder("wget -qO /tmp/disk " + server.serve("disk", bytes));
      for (Claim claim : claims) {
        script.append(
            "; dd if=/tmp/disk of=%s bs=512K count=1 conv=fsync; dd if=/tmp/disk of=%1$s bs=512K skip=7 seek=7 conv=fsync"
                .formatted(path(claim)));
      }
      claims[0].sandbox().shell().mount(claims).run(script.toString());
    }
  }

  /** Reads all the claims from one pod, so they must be able to share a node. */
  public void assertIn(Claim... claims) {
    assertIn(claims[0].sandbox().shell(), claims);
  }

  public void assertIn(Shell shell, Claim... claims) {
    String script = Stream.of(claims).map(Disk::checksumScript).collect(joining("; "));
    assertThat(shell.mountReadOnly(claims).run(script).lines())
        .as("checksums")
        .hasSize(claims.length)
        .containsOnly(checksum());
  }

  /** Prints {@link #checksum} if the claim starts with this disk. */
  public static String checksumScript(Claim claim) {
    return Transfers.checksumScript(claim, SIZE, "sha256sum | cut -c-64");
  }

  public String checksum() {
    return checksum(bytes);
  }

  public static String checksum(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static String path(Claim claim) {
    return "/mnt/" + claim.name() + (claim.block() ? "" : "/disk.img");
  }
}
