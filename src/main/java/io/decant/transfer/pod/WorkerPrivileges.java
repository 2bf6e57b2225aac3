package io.decant.transfer.pod;

import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSecurityContextBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import java.util.List;

/** The security contexts of a worker pod. */
enum WorkerPrivileges {
  /** The user that KubeVirt opens disks as. */
  RESTRICTED(107),

  /** Root with just the capabilities that copying owners and attributes takes. */
  BASELINE(0);

  private final long uid;

  WorkerPrivileges(long uid) {
    this.uid = uid;
  }

  PodSecurityContext ofPod(boolean writesVolume) {
    PodSecurityContextBuilder identity =
        new PodSecurityContextBuilder()
            .withRunAsNonRoot(this == RESTRICTED)
            .withRunAsUser(uid)
            .withRunAsGroup(uid)
            .withNewSeccompProfile(null, "RuntimeDefault");
    if (writesVolume && this == RESTRICTED) {
      identity.withFsGroup(uid).withFsGroupChangePolicy("OnRootMismatch");
    }
    return identity.build();
  }

  SecurityContext ofContainer() {
    return new SecurityContextBuilder()
        .withAllowPrivilegeEscalation(false)
        .withReadOnlyRootFilesystem(true)
        .withNewCapabilities()
        .withDrop("ALL")
        .withAdd(
            this == BASELINE
                ? List.of("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "SETFCAP")
                : List.of())
        .endCapabilities()
        .build();
  }
}
