package io.decant.security.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Meta;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.APIService;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Base64;
import java.util.Optional;

/** The registrations through which the API server calls Decant. Each must name its authority. */
@ApplicationScoped
public class CaBundleInjector {
  private static final String WEBHOOKS = "decant";
  private static final String WITH_SECRET_PATH = "default-cdi.decant.io";
  private static final String UPLOAD_API = "v1beta1.upload.cdi.kubevirt.io";

  private final KubernetesClient client;
  private final Settings settings;
  private final Watch<MutatingWebhookConfiguration> webhooks;
  private final Watch<APIService> uploadApi;

  @Inject
  CaBundleInjector(KubernetesClient client, Settings settings, Watches watches) {
    this.client = client;
    this.settings = settings;
    this.webhooks =
        watches.of(
            client
                .resources(MutatingWebhookConfiguration.class)
                .withField("metadata.name", WEBHOOKS));
    this.uploadApi =
        watches.of(client.resources(APIService.class).withField("metadata.name", UPLOAD_API));
  }

  /** Observing makes the container create this bean, and so its watches, in time. */
  void register(@Observes Starting event) {}

  boolean synced() {
    return webhooks.synced();
  }

  /** Identifies this installation of the admission check, if there is one. */
  public Optional<String> installation() {
    return webhooks.get(WEBHOOKS).map(Meta::uid);
  }

  /**
   * Anyone can call a webhook, so the one that deletes an object has a path that only the API
   * server is told.
   */
  public static boolean isSecret(String pathSegment, Signer signer) {
    return signer.signed(pathSegment, WITH_SECRET_PATH);
  }

  /** Writes only where the PEM text or the secret path differs. */
  void trust(String authorities, Signer signer) {
    String bundle = Base64.getEncoder().encodeToString(authorities.getBytes(UTF_8));
    String path = "/api/cdi/" + signer.sign(WITH_SECRET_PATH);
    webhooks
        .get(WEBHOOKS)
        .filter(stored -> !stored.getWebhooks().stream().allMatch(one -> has(one, bundle, path)))
        .ifPresent(
            stored -> {
              var all = client.getKubernetesSerialization().clone(stored);
              for (MutatingWebhook webhook : all.getWebhooks()) {
                webhook.getClientConfig().setCaBundle(bundle);
                if (webhook.getName().equals(WITH_SECRET_PATH)) {
                  webhook.getClientConfig().getService().setPath(path);
                }
              }
              client.resource(all).update();
            });
    uploadApi
        .get(UPLOAD_API)
        .filter(api -> isOurs(api) && !bundle.equals(api.getSpec().getCaBundle()))
        .ifPresent(
            api ->
                client
                    .resource(api.edit().editSpec().withCaBundle(bundle).endSpec().build())
                    .update());
  }

  private static boolean has(MutatingWebhook webhook, String bundle, String path) {
    var config = webhook.getClientConfig();
    return bundle.equals(config.getCaBundle())
        && (!webhook.getName().equals(WITH_SECRET_PATH)
            || path.equals(config.getService().getPath()));
  }

  /** KubeVirt's own importer registers its API under the same name. */
  private boolean isOurs(APIService api) {
    var service = api.getSpec().getService();
    return service != null
        && "decant".equals(service.getName())
        && settings.namespace().equals(service.getNamespace());
  }
}
