package io.decant.e2e.transfer;

import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** A stand-in for KubeVirt's own importer. */
final class UpstreamImporter {
  private UpstreamImporter() {}

  /** Until the returned object is deleted, every pod of the sandbox passes for its controller. */
  static HasMetadata bindIn(Sandbox sandbox) {
    return sandbox.create(
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: cdi-sa}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cdi}
        subjects: [{kind: ServiceAccount, namespace: %s, name: default}]
        """
            .formatted(sandbox.namespace()));
  }
}
