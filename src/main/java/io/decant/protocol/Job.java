package io.decant.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker pod's task. {@link Wire} carries it in the variable {@link #VARIABLE}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
public sealed interface Job {
  String VARIABLE = "DECANT_JOB";

  /** From 1, which logs faults only, to 3, which logs every request. */
  String VERBOSITY_VARIABLE = "DECANT_VERBOSITY";

  /** Names a file that holds the most bytes to move in a second. It is read again and again. */
  String RATE_LIMIT_VARIABLE = "DECANT_RATE_LIMIT_FILE";

  /** Fills the target from an image, or unpacks an archive into it. */
  record Import(ImageSource source, Content content, Target target, boolean preserveOwnership)
      implements Job {
    public Import(ImageSource source, Content content, Target target) {
      this(source, content, target, false);
    }
  }

  /**
   * Listens for the upload proxy, and imports what it sends.
   *
   * @param member which disk of an archive that holds several
   * @param keyDir holds the files that {@link UploadWire} names
   */
  record Upload(
      Content content,
      @Nullable String member,
      Target target,
      int port,
      String keyDir,
      boolean preserveOwnership)
      implements Job {
    /** A file that has no address. */
    public ImageSource source(@Nullable String checksum) {
      List<String> none = List.of();
      return new ImageSource(
          ImageSource.Kind.FILE,
          "",
          null,
          none,
          none,
          none,
          false,
          checksum,
          null,
          member,
          ImageSource.Proxy.NONE);
    }
  }

  /** Copies between two volumes that one pod mounts. */
  record Copy(Volume source, Target target, boolean preserveOwnership) implements Job {}

  /**
   * Streams a volume to a {@link Receive} in another pod.
   *
   * @param peerFile holds the receiver's IP address once the controller knows it; empty until then
   * @param keyFile holds the secret that the two ends share
   */
  record Send(Volume source, String peerFile, int port, String keyFile) implements Job {}

  /**
   * Listens for a {@link Send} that knows the same secret.
   *
   * @param update whether the target holds an earlier copy, so that only what differs is sent
   */
  record Receive(Target target, int port, String keyFile, boolean preserveOwnership, boolean update)
      implements Job {
    public Receive(Target target, int port, String keyFile, boolean preserveOwnership) {
      this(target, port, keyFile, preserveOwnership, false);
    }
  }

  /** Reports an image's virtual size, reading as little of it as the format allows. */
  record MeasureImage(ImageSource source) implements Job {}

  /** Reports the size of the disk on a volume, or an unknown size if it holds a file tree. */
  record MeasureVolume(Volume source) implements Job {}

  /**
   * Reports which version of an image its server has, as the label {@link #DIGEST}.
   *
   * @param checksumUrl a list of checksums that names the image's file
   */
  record Poll(ImageSource source, @Nullable String checksumUrl) implements Job {
    public static final String DIGEST = "digest";
  }

  /** Does nothing: starting its pod binds a claim, finishes a resize or pulls an image. */
  record Mount() implements Job {}

  /** Lengthens the disk in a Filesystem volume that the storage has cloned, if it holds one. */
  record GrowDisk(Volume volume, long diskBytes) implements Job {}

  /** What an imported file is. */
  enum Content {
    DISK,
    ARCHIVE
  }
}
