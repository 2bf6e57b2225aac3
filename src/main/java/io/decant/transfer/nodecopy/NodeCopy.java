package io.decant.transfer.nodecopy;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.security.pki.Signer;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a claim in Decant's namespace is a copy of. The claim holds this as {@code
 * <signature>;<JSON>}, which is a stored format.
 *
 * @param fingerprint of the origin, from before the copy began. So the copy holds that state or a
 *     later one, and is that state for as long as the origin has this fingerprint
 * @param peer the same copy on another node, which is read in place of the origin
 * @param inAdvance whether it is finished even if no clone waits for it
 */
record NodeCopy(
    Source.Stored origin,
    String originUid,
    String fingerprint,
    @Nullable String peer,
    boolean inAdvance) {

  /** Empty unless Decant signed it for a claim of this name. */
  static Optional<NodeCopy> of(PersistentVolumeClaim claim, Signer signer) {
    return Meta.annotation(claim, Annotations.COPY_OF)
        .flatMap(text -> signer.readJson("copyOf", Meta.key(claim), text, NodeCopy.class));
  }

  String annotation(Key claim, Signer signer) {
    return signer.signJson("copyOf", claim, this);
  }
}
