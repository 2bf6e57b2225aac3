package io.decant.cron;

import io.decant.access.Gate;
import io.decant.api.DataImportCron;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.plan.Requests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;

/**
 * Decant makes each DataVolume itself, so the writer of a DataImportCron must hold what they need.
 */
@ApplicationScoped
public class CronGate implements Gate {
  private static final int LONGEST_LABEL = 63;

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
    return Json.SERIALIZATION.asJson(kind().cast(request).getSpec());
  }

  @Override
  public Demand demand(HasMetadata request) {
    DataImportCron cron = kind().cast(request);
    if (Meta.text(Meta.name(cron)).orElse("").length() > LONGEST_LABEL) {
      throw Requests.invalid(
          "The name becomes a label, so it may have at most " + LONGEST_LABEL + " characters.");
    }
    Schedule.parse(cron.getSpec().schedule());
    var template = new Template(cron);
    if (template
        .checksumUrl()
        .filter(url -> !url.matches("(?i)https?://[^/\\s]+/.*"))
        .isPresent()) {
      throw Requests.invalid("checksumURL must be an http or https URL.");
    }
    return Demand.of(template.needs());
  }
}
