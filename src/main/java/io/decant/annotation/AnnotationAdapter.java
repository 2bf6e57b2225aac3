package io.decant.annotation;

import io.decant.access.Identity;
import io.decant.access.Need;
import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.cluster.View;
import io.decant.plan.Adapter;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.reconcile.Key;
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
public class AnnotationAdapter implements Adapter {
  private static final Pattern CLAIM = Pattern.compile("([a-z0-9-]{1,63}) */ *([a-z0-9.-]{1,253})");

  private final Identity identity;

  @Inject
  AnnotationAdapter(Identity identity) {
    this.identity = identity;
  }

  @Override
  public Way way() {
    return Way.ANNOTATION;
  }

  @Override
  public Optional<Ask> ask(PersistentVolumeClaim claim, View view) {
    return asks(claim)
        ? Optional.of(
            new Ask(
                this,
                Meta.has(claim, Annotations.CLONE_REQUEST),
                true,
                Requests.revision(claim, "")))
        : Optional.empty();
  }

  @Override
  public Request read(PersistentVolumeClaim claim, View view) {
    Origin origin = origin(claim);
    identity.grants().require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(origin, claim);
  }

  @Override
  public List<Need> needs(PersistentVolumeClaim claim) {
    if (!asks(claim)) {
      return List.of();
    }
    List<Need> needs = new ArrayList<>(new ImportAnnotations(claim).needs());
    cloneSource(claim).ifPresent(source -> needs.addAll(source.needs(Meta.namespace(claim))));
    needs.addAll(Request.serviceAccountNeeds(claim));
    return needs;
  }

  /** Halts if the annotations do not name one usable origin. */
  static Origin origin(PersistentVolumeClaim claim) {
    ImportAnnotations imports = new ImportAnnotations(claim);
    if (Meta.has(claim, Annotations.UPLOAD_TARGET)) {
      if (imports.present() || Meta.has(claim, Annotations.CLONE_REQUEST)) {
        throw Requests.invalid(
            "The claim asks for an upload and for another source: remove one of them.");
      }
      return new Origin.Upload();
    }
    if (!Meta.has(claim, Annotations.CLONE_REQUEST)) {
      return imports.image().checked();
    }
    if (imports.present()) {
      throw Requests.invalid("The claim asks for both an import and a clone: remove one of them.");
    }
    Origin.Stored source =
        cloneSource(claim)
            .orElseThrow(
                () ->
                    Requests.invalid(
                        "The annotation "
                            + Annotations.CLONE_REQUEST
                            + " must be <namespace>/<name> of a claim."));
    if (source.key().equals(Meta.key(claim))) {
      throw Requests.invalid("A claim cannot be cloned from itself.");
    }
    return source;
  }

  private static boolean asks(PersistentVolumeClaim claim) {
    return Meta.has(claim, Annotations.CLONE_REQUEST)
        || Meta.has(claim, Annotations.UPLOAD_TARGET)
        || new ImportAnnotations(claim).present();
  }

  private static Optional<Origin.Stored> cloneSource(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.CLONE_REQUEST)
        .map(value -> CLAIM.matcher(value.toLowerCase(Locale.ROOT)))
        .filter(Matcher::matches)
        .map(parts -> Origin.Stored.claim(new Key(parts.group(1), parts.group(2))));
  }
}
