package io.decant.cron;

import io.decant.access.Need;
import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.plan.Image;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.protocol.ImageSource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Reads a DataImportCron's template, and makes the DataVolume for one version from it. */
record Template(DataImportCron cron) {

  /** Halts if the source is invalid or not supported. */
  Origin origin() {
    DataVolume.Source source = spec().source();
    if (source == null
        || (source.registry() == null && source.http() == null && source.pvc() == null)) {
      throw Requests.invalid("Give the template a registry, http or pvc source.");
    }
    NamespacedName claim = source.pvc();
    return claim != null
        ? Origin.Stored.claim(claim.from(Meta.namespace(cron)))
        : Image.of(source).checked();
  }

  Request request() {
    return Request.of(origin(), spec(), serviceAccount(), 0);
  }

  Optional<String> checksumUrl() {
    return Meta.text(cron.getSpec().checksumURL());
  }

  List<Need> needs() {
    return Request.needs(Meta.namespace(cron), origin(), serviceAccount());
  }

  /** It asks for exactly that version, as far as the source can be asked. */
  DataVolume dataVolume(Digest digest, ObjectMeta identity) {
    ObjectNode spec = Json.SERIALIZATION.convertValue(spec(), ObjectNode.class);
    if (origin() instanceof Image image && image.kind() == ImageSource.Kind.REGISTRY) {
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
    volume.setSpec(Json.SERIALIZATION.convertValue(spec, DataVolume.Spec.class));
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
