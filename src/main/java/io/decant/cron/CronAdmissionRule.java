package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.decant.security.grant.AdmissionRule;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/**
 * Decant makes each DataVolume itself, so the writer of a DataImportCron must hold what they need.
 */
@ApplicationScoped
public class CronAdmissionRule implements AdmissionRule {
  private static final int LONGEST_LABEL = 63;

  private final CustomResourceCaches resources;

  @Inject
  CronAdmissionRule(CustomResourceCaches resources) {
    this.resources = resources;
  }

  @Override
  public Optional<DataImportCron> standing(Key key) {
    return resources.crons().get(key);
  }

  @Override
  public Class<DataImportCron> kind() {
    return DataImportCron.class;
  }

  @Override
  public boolean podRightsSuffice() {
    return true;
  }

  /**
   * The whole spec: whoever changes when or how long a source is copied must be entitled to it too.
   */
  @Override
  public String asked(HasMetadata request) {
    return Serialization.SERIALIZATION.asJson(kind().cast(request).getSpec());
  }

  @Override
  public Demand demand(HasMetadata request) {
    DataImportCron cron = kind().cast(request);
    if (Meta.text(Meta.name(cron)).orElse("").length() > LONGEST_LABEL) {
      throw Reason.INVALID_REQUEST.halt(
          "The name becomes a label, so it may have at most " + LONGEST_LABEL + " characters.");
    }
    Schedule.parse(cron.getSpec().schedule());
    var template = new ImportTemplate(cron);
    if (template
        .checksumUrl()
        .filter(url -> !url.matches("(?i)https?://[^/\\s]+/.*"))
        .isPresent()) {
      throw Reason.INVALID_REQUEST.halt("checksumURL must be an http or https URL.");
    }
    return Demand.of(template.needs());
  }
}
