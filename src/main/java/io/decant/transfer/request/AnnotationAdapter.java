package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.kube.cache.CacheView;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Grants;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds a request from an import endpoint, an upload target or a {@code k8s.io/CloneRequest}. */
@ApplicationScoped
public class AnnotationAdapter implements RequestAdapter {
  private static final Pattern CLAIM = Pattern.compile("([a-z0-9-]{1,63}) */ *([a-z0-9.-]{1,253})");

  private final Grants grants;

  @Inject
  AnnotationAdapter(Grants grants) {
    this.grants = grants;
  }

  @Override
  public Way way() {
    return Way.ANNOTATION;
  }

  @Override
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    if (!asks(claim)) {
      return Optional.empty();
    }
    TransferKind kind =
        Meta.has(claim, Annotations.CLONE_REQUEST)
            ? TransferKind.CLONE
            : Meta.has(claim, Annotations.UPLOAD_TARGET)
                ? TransferKind.UPLOAD
                : TransferKind.IMPORT;
    return Optional.of(
        new Summary(this, kind, true, RequestReader.revision(claim, ""), Completion.BY_MARKS));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    Source origin = origin(claim);
    grants.require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(origin, claim);
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    if (!asks(claim)) {
      return List.of();
    }
    List<Permission> needs = new ArrayList<>(new ImportAnnotations(claim).needs());
    cloneSource(claim).ifPresent(source -> needs.addAll(source.needs(Meta.namespace(claim))));
    needs.addAll(Request.serviceAccountNeeds(claim));
    return needs;
  }

  /** Halts if the annotations do not name one usable origin. */
  static Source origin(PersistentVolumeClaim claim) {
    ImportAnnotations imports = new ImportAnnotations(claim);
    if (Meta.has(claim, Annotations.UPLOAD_TARGET)) {
      if (imports.present() || Meta.has(claim, Annotations.CLONE_REQUEST)) {
        throw Reason.INVALID_REQUEST.halt(
            "The claim asks for an upload and for another source: remove one of them.");
      }
      return new Source.Upload();
    }
    if (!Meta.has(claim, Annotations.CLONE_REQUEST)) {
      return imports.image().checked();
    }
    if (imports.present()) {
      throw Reason.INVALID_REQUEST.halt(
          "The claim asks for both an import and a clone: remove one of them.");
    }
    Source.Stored source =
        cloneSource(claim)
            .orElseThrow(
                () ->
                    Reason.INVALID_REQUEST.halt(
                        "The annotation "
                            + Annotations.CLONE_REQUEST
                            + " must be <namespace>/<name> of a claim."));
    if (source.key().equals(Meta.key(claim))) {
      throw Reason.INVALID_REQUEST.halt("A claim cannot be cloned from itself.");
    }
    return source;
  }

  private static boolean asks(PersistentVolumeClaim claim) {
    return Meta.has(claim, Annotations.CLONE_REQUEST)
        || Meta.has(claim, Annotations.UPLOAD_TARGET)
        || new ImportAnnotations(claim).present();
  }

  private static Optional<Source.Stored> cloneSource(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.CLONE_REQUEST)
        .map(value -> CLAIM.matcher(value.toLowerCase(Locale.ROOT)))
        .filter(Matcher::matches)
        .map(parts -> Source.Stored.claim(new Key(parts.group(1), parts.group(2))));
  }
}
