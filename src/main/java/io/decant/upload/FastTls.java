package io.decant.upload;

import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.Service;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Gives the process's TLS OpenSSL's AES-GCM. The JDK's reaches the processor's AES instructions
 * only through the optimizing compiler, which the controller does without for its start-up time and
 * memory; an upload would crawl at a few megabytes a second.
 */
@ApplicationScoped
class FastTls {
  private static final Logger LOG = Logger.getLogger(FastTls.class.getName());

  void install(@Observes Starting event) {
    try {
      var _ = new OpenSslGcm(new byte[16]);
      Security.insertProviderAt(new OpenSsl(), 1);
    } catch (LinkageError missing) {
      LOG.warning(
          "Uploads will be slow, because libcrypto.so.3 cannot be loaded: " + missing.getCause());
    }
  }

  static final class OpenSsl extends Provider {
    private static final long serialVersionUID = 1;

    OpenSsl() {
      super("DecantOpenSSL", "1", "AES-GCM by libcrypto");
      putService(
          new Service(
              this, "Cipher", "AES/GCM/NoPadding", GcmCipher.class.getName(), List.of(), Map.of()) {
            @Override
            public Object newInstance(@Nullable Object unused) {
              return new GcmCipher();
            }
          });
    }
  }
}
