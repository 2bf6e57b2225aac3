package io.decant.upload;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.UploadTokenRequest;
import io.decant.kube.write.LiveReader;
import io.decant.security.AccessReviews;
import io.decant.security.BearerToken;
import io.decant.security.pki.KeyRingStore;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Issues upload tokens to those who may have them, and reads them back. */
@ApplicationScoped
public class UploadTokens {
  private static final long LONGEST_SECONDS = 300;

  private final AccessReviews reviews;
  private final KeyRingStore keys;
  private final LiveReader live;

  @Inject
  UploadTokens(AccessReviews reviews, KeyRingStore keys, LiveReader live) {
    this.reviews = reviews;
    this.keys = keys;
    this.live = live;
  }

  public String issue(UserInfo user, String namespace, UploadTokenRequest.Spec asked) {
    var action =
        AccessReviews.action("create", "uploadtokenrequests", namespace)
            .edit()
            .withGroup(UploadTokenRequest.GROUP)
            .build();
    if (!reviews.allows(user, action)) {
      throw new Refused(
          403,
          "User "
              + user.getUsername()
              + " may not create uploadtokenrequests in namespace "
              + namespace
              + ".");
    }
    Key claim =
        Meta.text(asked.pvcName())
            .filter(name -> name.matches("[a-z0-9][a-z0-9.-]{0,252}"))
            .map(name -> new Key(namespace, name))
            .orElseThrow(() -> new Refused(400, "spec.pvcName must be the name of a claim."));
    long seconds = Objects.requireNonNullElse(asked.expirationSeconds(), LONGEST_SECONDS);
    if (seconds < 1 || seconds > LONGEST_SECONDS) {
      throw new Refused(400, "spec.expirationSeconds must be from 1 to " + LONGEST_SECONDS + ".");
    }
    String uid =
        live.get(PersistentVolumeClaim.class, claim)
            .map(Meta::uid)
            .orElseThrow(() -> new Refused(404, "The claim " + claim + " does not exist yet."));
    return new UploadToken(claim, uid, Instant.now().plusSeconds(seconds)).token(keys.signer());
  }

  /** Takes the value of an Authorization header. */
  public UploadToken read(@Nullable String authorization) {
    return read(authorization, Instant.now());
  }

  /** The last segment of a new tus upload's URL. */
  public String begin(UploadToken ticket, long size, @Nullable String checksum) {
    return new TusUpload(UUID.randomUUID().toString(), size, Instant.now(), checksum)
        .segment(keys.signer(), ticket);
  }

  /** A tus upload, and the right to go on with it. */
  public record Continued(UploadToken ticket, TusUpload upload) {}

  public Continued read(@Nullable String authorization, String segment) {
    TusUpload upload = TusUpload.read(segment, keys.signer(), read(authorization, Instant.EPOCH));
    return new Continued(read(authorization, upload.tokenTime(Instant.now())), upload);
  }

  private UploadToken read(@Nullable String authorization, Instant at) {
    String token =
        BearerToken.token(authorization)
            .orElseThrow(
                () ->
                    new Refused(
                        400, "Send the upload token in the header Authorization: Bearer <token>."));
    return UploadToken.read(token, keys.signer(), at);
  }
}
