package io.decant.transfer.pod;

import io.decant.api.CdiConfig;
import io.decant.api.Meta;
import io.decant.config.CdiSettings;
import io.decant.protocol.ImageSource;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.RemoteImage;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;

/** Gives a worker pod what it needs to fetch an image. */
@ApplicationScoped
public class ImageAccess {

  private final CdiSettings cdiSettings;

  @Inject
  ImageAccess(CdiSettings cdiSettings) {
    this.cdiSettings = cdiSettings;
  }

  public ImageSource provide(RemoteImage image, HasMetadata requester, WorkerPod pod) {
    String member = ClaimOptions.of(requester).archiveMember().orElse(null);
    if (image.nodePull()) {
      return new ImageSource(
          ImageSource.Kind.HTTP,
          pod.containerDisk(image),
          null,
          List.of(),
          List.of(),
          List.of(),
          false,
          image.checksum().orElse(null),
          null,
          member,
          ImageSource.Proxy.NONE);
    }
    List<String> caDirs = new ArrayList<>();
    image.certConfigMap().ifPresent(name -> caDirs.add(pod.configMap(name)));
    cdiSettings.trustedCertificates().ifPresent(_ -> caDirs.add(pod.trustedCertificates()));
    return new ImageSource(
        image.kind(),
        image.url(),
        image.secret().map(pod::secret).orElse(null),
        image.headers(),
        image.headerSecrets().stream().map(pod::secret).toList(),
        caDirs,
        image.insecure()
            || (image.kind() == ImageSource.Kind.REGISTRY
                && cdiSettings.insecureRegistry(image.host())),
        image.checksum().orElse(null),
        image.architecture().orElse(null),
        member,
        proxy());
  }

  private ImageSource.Proxy proxy() {
    CdiConfig.ImportProxy proxy = cdiSettings.config().importProxy();
    return proxy == null
        ? ImageSource.Proxy.NONE
        : new ImageSource.Proxy(
            Meta.text(proxy.http()).orElse(null),
            Meta.text(proxy.https()).orElse(null),
            Meta.text(proxy.noProxy()).orElse(null));
  }
}
