package io.decant.transfer.model;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.protocol.Job;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Permission;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to fill a claim with, however it was asked for. It is valid and authorized.
 *
 * @param preallocate null to follow the cluster's default
 * @param diskBytes the size to grow a disk to. With 0 an import takes all that the claim allows,
 *     and a clone keeps its size
 */
public record Request(
    Source source,
    Job.Content content,
    @Nullable Boolean preallocate,
    @Nullable String priorityClass,
    @Nullable String serviceAccount,
    long diskBytes) {

  /** The options as the claim's annotations give them. */
  public static Request of(Source source, PersistentVolumeClaim claim) {
    return new Request(
        source,
        content(Meta.annotations(claim).get(Annotations.CONTENT_TYPE)),
        Meta.annotation(claim, Annotations.PREALLOCATION_REQUESTED)
            .map(Boolean::valueOf)
            .orElse(null),
        Meta.annotation(claim, Annotations.PRIORITY_CLASS).orElse(null),
        Meta.annotation(claim, Annotations.SERVICE_ACCOUNT).orElse(null),
        0);
  }

  /** The options as a DataVolume gives them. */
  public static Request of(
      Source source, DataVolume.Spec spec, @Nullable String serviceAccount, long diskBytes) {
    return new Request(
        source,
        content(spec.contentType()),
        spec.preallocation(),
        Meta.text(spec.priorityClassName()).orElse(null),
        Meta.text(serviceAccount).orElse(null),
        diskBytes);
  }

  /** The same, with what a populator's own fields say in place of the claim's annotations. */
  public Request overriddenBy(
      @Nullable String contentType,
      @Nullable Boolean preallocation,
      @Nullable String priorityClassName) {
    return new Request(
        source,
        contentType == null ? content : content(contentType),
        preallocation == null ? preallocate : preallocation,
        Meta.text(priorityClassName).orElse(priorityClass),
        serviceAccount,
        diskBytes);
  }

  public static Job.Content content(@Nullable String contentType) {
    return switch (Meta.text(contentType).orElse("kubevirt").toLowerCase(Locale.ROOT)) {
      case "kubevirt" -> Job.Content.DISK;
      case "archive" -> Job.Content.ARCHIVE;
      default ->
          throw Reason.INVALID_REQUEST.halt(
              "The content type \"" + contentType + "\" must be kubevirt or archive.");
    };
  }

  /** What a requester in {@code namespace} must be entitled to. */
  public static List<Permission> needs(
      String namespace, Source source, @Nullable String serviceAccount) {
    return Stream.concat(
            source.needs(namespace).stream(),
            serviceAccountNeeds(namespace, serviceAccount).stream())
        .toList();
  }

  public static List<Permission> serviceAccountNeeds(PersistentVolumeClaim claim) {
    return serviceAccountNeeds(
        Meta.namespace(claim), Meta.annotations(claim).get(Annotations.SERVICE_ACCOUNT));
  }

  public static List<Permission> serviceAccountNeeds(String namespace, @Nullable String name) {
    return Meta.text(name)
        .map(n -> new Permission(Permission.Kind.SERVICE_ACCOUNT, new Key(namespace, n)))
        .stream()
        .toList();
  }
}
