package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.api.Serialization;
import io.decant.protocol.ImageSource;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Reads a DataImportCron's template, and makes the DataVolume for one version from it. */
record ImportTemplate(DataImportCron cron) {

  /** Halts if the source is invalid or not supported. */
  Source origin() {
    DataVolume.Source source = spec().source();
    if (source == null
        || (source.registry() == null && source.http() == null && source.pvc() == null)) {
      throw Reason.INVALID_REQUEST.halt("Give the template a registry, http or pvc source.");
    }
    NamespacedName claim = source.pvc();
    return claim != null
        ? Source.Stored.claim(claim.from(Meta.namespace(cron)))
        : RemoteImage.of(source).checked();
  }

  Request request() {
    return Request.of(origin(), spec(), serviceAccount(), 0);
  }

  Optional<String> checksumUrl() {
    return Meta.text(cron.getSpec().checksumURL());
  }

  List<Permission> needs() {
    return Request.needs(Meta.namespace(cron), origin(), serviceAccount());
  }

  /** It asks for exactly that version, as far as the source can be asked. */
  DataVolume dataVolume(SourceDigest digest, ObjectMeta identity) {
    ObjectNode spec = Serialization.SERIALIZATION.convertValue(spec(), ObjectNode.class);
    if (origin() instanceof RemoteImage image && image.kind() == ImageSource.Kind.REGISTRY) {
      spec.withObject("/source/registry")
          .put("url", image.url().replaceFirst("(:[^/:@]*)?(@[^/]*)?$", "") + "@" + digest.text());
    } else if (checksumUrl().isPresent()) {
      spec.withObject("/source/http").put("checksum", digest.text());
    }
    spec.put("serviceAccountName", serviceAccount());
    Optional<DataImportCron.Marks> marks =
        Optional.ofNullable(cron.getSpec().template().metadata());
    marks
        .map(DataImportCron.Marks::labels)
        .ifPresent(labels -> labels.forEach(identity.getLabels()::putIfAbsent));
    // No pod will ever use the claim itself, and one that is in the way is someone's data.
    identity.getAnnotations().put(Annotations.BIND_IMMEDIATELY, "true");
    identity.getAnnotations().put(Annotations.ALLOW_ADOPTION, "false");
    marks
        .map(DataImportCron.Marks::annotations)
        .ifPresent(annotations -> annotations.forEach(identity.getAnnotations()::putIfAbsent));
    var volume = new DataVolume();
    volume.setMetadata(identity);
    volume.setSpec(Serialization.SERIALIZATION.convertValue(spec, DataVolume.Spec.class));
    return volume;
  }

  private DataVolume.Spec spec() {
    return cron.getSpec().template().spec();
  }

  private @Nullable String serviceAccount() {
    return Meta.text(spec().serviceAccountName())
        .or(() -> Meta.text(cron.getSpec().serviceAccountName()))
        .orElse(null);
  }
}
