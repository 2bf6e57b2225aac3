package io.decant.upload;

import io.decant.api.Meta;
import io.decant.protocol.UploadWire.Part;
import io.decant.security.pki.Signer;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An upload by the tus protocol. All that a replica must know of it is in the last segment of its
 * URL, which is no secret: each request needs a token too.
 */
public record TusUpload(String id, long size, Instant created, @Nullable String checksum) {
  /** For so long, the token that began an upload also continues it. */
  static final Duration TOKEN_GRACE = Duration.ofHours(24);

  private static final Pattern SEGMENT =
      Pattern.compile(
          "(?<fields>(?<id>[\\w-]{36})\\.(?<size>\\d{1,18})\\.(?<created>\\d{1,12})\\.(?<checksum>[\\w:]{0,140}))\\.(?<signature>\\p{XDigit}+)");

  String segment(Signer signer, UploadToken ticket) {
    String fields =
        id
            + "."
            + size
            + "."
            + created.getEpochSecond()
            + "."
            + Objects.requireNonNullElse(checksum, "");
    return fields + "." + signer.sign("tus", ticket.uid(), fields);
  }

  /** Refuses anything but a result of {@link #segment} for the ticket's claim. */
  static TusUpload read(String segment, Signer signer, UploadToken ticket) {
    Matcher parts = SEGMENT.matcher(segment);
    if (!parts.matches()
        || !signer.signed(parts.group("signature"), "tus", ticket.uid(), parts.group("fields"))) {
      throw new Refused(404, "There is no such upload to the claim " + ticket.claim() + ".");
    }
    return new TusUpload(
        parts.group("id"),
        Long.parseLong(parts.group("size")),
        Instant.ofEpochSecond(Long.parseLong(parts.group("created"))),
        Meta.text(parts.group("checksum")).orElse(null));
  }

  /** The time at which a token must have been valid to be taken for this upload now. */
  Instant tokenTime(Instant now) {
    return now.isAfter(created.plus(TOKEN_GRACE)) ? now : created;
  }

  public Part from(long offset) {
    return new Part(id, offset, size, size, checksum);
  }
}
