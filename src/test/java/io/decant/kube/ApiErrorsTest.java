package io.decant.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          403 | ErrExceededQuota | pods "a" is forbidden: exceeded quota: small, requested: pods=1
          403 | ErrExceededQuota | pods "a" is forbidden: failed quota: small: must specify limits.cpu
          403 | ApiError         | pods "importer-quota" is forbidden: violates PodSecurity
          403 | ApiError         | admission webhook "quota.test" denied the request: exceeded quota: x
          500 | ApiError         | etcd is over its quota
          """)
  void onlyAResourceQuotaIsAQuotaError(int code, String reason, String message) {
    var refusal =
        new KubernetesClientException(
            new StatusBuilder().withCode(code).withMessage(message).build());

    assertThat(ApiErrors.explain(refusal)).isEqualTo(new Outcome.Retry(reason, message));
  }
}
