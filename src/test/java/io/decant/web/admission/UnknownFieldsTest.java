package io.decant.web.admission;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.dataformat.yaml.YAMLMapper;

class UnknownFieldsTest {
  @Test
  void aMisspeltRuleOfADataImportCronIsNamed() {
    String cron =
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataImportCron
        spec:
          schedule: '@daily'
          managedDataSource: os
          garbageColect: Never
          template: {metadata: {labels: {a: b}}, spec: {source: {registry: {url: 'docker://r/os'}}, storage: {}}}
        """;

    assertThat(UnknownFields.of(new YAMLMapper().readTree(cron)))
        .singleElement()
        .asString()
        .contains("spec.garbageColect");
  }
}
