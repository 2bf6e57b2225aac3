package io.decant.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The annotations on a claim that say where its data comes from, and with whose credentials. */
public final class RequestAnnotations {
  /** The admission webhook's manifest repeats this pattern. */
  private static final Pattern KEY =
      Pattern.compile(
          "(cdi[.])?kubevirt[.]io/storage[.]import[.]"
              + "(endpoint|source|secret|cert|checksum|insecure|extraHeaders|registry).*"
              + "|k8s[.]io/CloneRequest"
              + "|cdi[.]kubevirt[.]io/(dataSourceNamespace|storage[.]pod[.]serviceAccountName)");

  private RequestAnnotations() {}

  public static boolean includes(String key) {
    return KEY.matcher(key).matches();
  }

  public static SortedMap<String, String> of(HasMetadata claim) {
    SortedMap<String, String> found = new TreeMap<>(Meta.annotations(claim));
    found.keySet().removeIf(key -> !includes(key));
    return found;
  }

  /** One text that changes whenever the claim asks for something else. */
  public static String asked(PersistentVolumeClaim claim) {

    TypedObjectReference populator = claim.getSpec().getDataSourceRef();
    return Serialization.SERIALIZATION.asJson(of(claim))
        + (populator == null ? "" : populator.getKind() + "/" + populator.getName());
  }
}
