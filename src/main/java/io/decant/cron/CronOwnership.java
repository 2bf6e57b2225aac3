package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.security.pki.KeyRingStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/**
 * Marks what a DataImportCron makes, and knows it again. Imports may outlive their maker and serve
 * its successor, so the mark is a signature over names, not an owner's UID.
 */
@ApplicationScoped
class CronOwnership {

  private final KeyRingStore keys;

  @Inject
  CronOwnership(KeyRingStore keys) {
    this.keys = keys;
  }

  ObjectMeta metadata(DataImportCron cron, String name) {
    var metadata =
        new ObjectMetaBuilder()
            .withNamespace(Meta.namespace(cron))
            .withName(name)
            .addToLabels(Labels.COMMON)
            .addToLabels(Labels.ofImage(cron))
            .addToLabels(DataImportCron.LABEL, Meta.name(cron))
            .addToAnnotations(Annotations.IMPORT_OF, keys.signer().sign(parts(cron, name)));
    if ("None".equals(cron.getSpec().retentionPolicy())) {
      metadata.withOwnerReferences(Meta.controlledBy(cron));
    }
    return metadata.build();
  }

  /** Only what passes this is ever deleted. A mark that is older than the key cannot be checked. */
  boolean made(DataImportCron cron, HasMetadata object) {
    return labelled(cron, object)
        && Meta.annotation(object, Annotations.IMPORT_OF)
            .filter(
                mark ->
                    keys.signer().signed(mark, parts(cron, Meta.name(object)))
                        || keys.predatesKey(object))
            .isPresent();
  }

  /** Also true of what upstream imported for it, which is used but left alone. */
  static boolean labelled(DataImportCron cron, HasMetadata object) {
    return Meta.label(object, DataImportCron.LABEL).equals(Optional.of(Meta.name(cron)));
  }

  private static Object[] parts(DataImportCron cron, String name) {
    return new Object[] {"cron", Meta.key(cron), name};
  }
}
