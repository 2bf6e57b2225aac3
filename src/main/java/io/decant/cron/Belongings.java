package io.decant.cron;

import io.decant.access.Identity;
import io.decant.api.DataImportCron;
import io.decant.api.Labels;
import io.decant.api.Meta;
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
class Belongings {
  private static final String MARK = "decant.io/importOf";

  private final Identity identity;

  @Inject
  Belongings(Identity identity) {
    this.identity = identity;
  }

  ObjectMeta metadata(DataImportCron cron, String name) {
    var metadata =
        new ObjectMetaBuilder()
            .withNamespace(Meta.namespace(cron))
            .withName(name)
            .addToLabels(Labels.COMMON)
            .addToLabels(Labels.instanceHints(cron))
            .addToLabels(DataImportCron.LABEL, Meta.name(cron))
            .addToAnnotations(MARK, identity.signer().sign(parts(cron, name)));
    if ("None".equals(cron.getSpec().retentionPolicy())) {
      metadata.withOwnerReferences(Meta.controlledBy(cron));
    }
    return metadata.build();
  }

  /** Only what passes this is ever deleted. */
  boolean made(DataImportCron cron, HasMetadata object) {
    return labelled(cron, object)
        && Meta.annotation(object, MARK)
            .filter(mark -> identity.signer().signed(mark, parts(cron, Meta.name(object))))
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
