package io.decant.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Key;
import io.decant.security.pki.Signer;
import java.time.Instant;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The right to upload to one claim for a short time. A later claim of that name is another one. */
public record UploadToken(Key claim, String uid, Instant expiry) {
  private static final Pattern TOKEN =
      Pattern.compile("([\\w-]+)\\.([\\w-]+)\\.(\\d{1,12})\\.(\\p{XDigit}+)");

  String token(Signer signer) {
    String name =
        Base64.getUrlEncoder().withoutPadding().encodeToString(claim.toString().getBytes(UTF_8));
    return name
        + "."
        + uid
        + "."
        + expiry.getEpochSecond()
        + "."
        + signer.sign("upload", name, uid, expiry.getEpochSecond());
  }

  /** Refuses anything but an unexpired result of {@link #token}. */
  static UploadToken read(String token, Signer signer, Instant now) {
    Matcher parts = TOKEN.matcher(token);
    if (!parts.matches()
        || !signer.signed(
            parts.group(4), "upload", parts.group(1), parts.group(2), parts.group(3))) {
      throw new Refused(
          401, "The token is not one that an UploadTokenRequest gave in this cluster.");
    }
    Instant expiry = Instant.ofEpochSecond(Long.parseLong(parts.group(3)));
    if (now.isAfter(expiry)) {
      throw new Refused(401, "The token expired at " + expiry + ": request a new one.");
    }
    return new UploadToken(
        Key.parse(new String(Base64.getUrlDecoder().decode(parts.group(1)), UTF_8)),
        parts.group(2),
        expiry);
  }
}
