# The admission check. The controller fills in the certificate authority. Only requests that use
# someone's authority come here, so an outage of Decant never blocks an ordinary claim.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: decant
webhooks:
  - name: claims.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 30
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        # A write to the status can change annotations too.
        resources: [persistentvolumeclaims, persistentvolumeclaims/status]
    matchConditions:
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
      - name: uses-authority
        expression: >-
          object.?spec.?dataSourceRef.?namespace.hasValue() ||
          object.metadata.?annotations.orValue({}).exists(key,
            key.matches('kubevirt[.]io/(storage[.]import[.]secret.*|storage[.]pod[.]serviceAccountName|dataSourceNamespace)$') ||
            key == 'decant.io/grant' ||
            (key == 'k8s.io/CloneRequest' && !object.metadata.annotations[key].startsWith(request.namespace + '/')))
      - name: request-changed
        expression: >-
          oldObject == null || [object, oldObject].exists(claim,
            claim.metadata.?annotations.orValue({}).exists(key,
              key.matches('^((cdi[.])?kubevirt[.]io/storage[.]import[.](endpoint|source|secret|cert|checksum|insecure|extraHeaders|registry).*|k8s[.]io/CloneRequest|cdi[.]kubevirt[.]io/(dataSourceNamespace|storage[.]pod[.]serviceAccountName)|decant[.]io/grant)$') &&
              object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]))
  - name: requests.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 30
    rules:
      - apiGroups: [cdi.kubevirt.io]
        apiVersions: [v1beta1]
        operations: [CREATE, UPDATE]
        resources: [dataimportcrons, datavolumes, volumeimportsources]
    matchConditions:
      - name: request-changed
        expression: >-
          oldObject == null || object.?spec != oldObject.?spec ||
          object.metadata.?annotations[?'decant.io/pinnedImport'] != oldObject.metadata.?annotations[?'decant.io/pinnedImport'] ||
          object.metadata.?annotations[?'decant.io/grant'] != oldObject.metadata.?annotations[?'decant.io/grant']
  # Refuses a move that cannot work.
  - name: moves.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    rules:
      - apiGroups: [cdi.kubevirt.io, decant.io]
        apiVersions: [v1beta1]
        operations: [CREATE]
        resources: [nodedrains, objecttransfers, volumemoves]
    matchConditions:
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
  # Notes whether a DataSource's writer may know of the source that it names in another namespace.
  - name: datasources.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 30
    rules:
      - apiGroups: [cdi.kubevirt.io]
        apiVersions: [v1beta1]
        operations: [CREATE, UPDATE]
        resources: [datasources]
    matchConditions:
      - name: names-another-namespace
        expression: >-
          [object.?spec.?source.?pvc.?namespace, object.?spec.?source.?snapshot.?namespace].exists(named,
            !(named.orValue('') in ['', request.namespace]))
      - name: request-changed
        expression: >-
          oldObject == null || object.?spec != oldObject.?spec ||
          object.metadata.?annotations[?'decant.io/grant'] != oldObject.metadata.?annotations[?'decant.io/grant']
  # Applying a request again renews a grant that has become void. It changes nothing else, and so
  # may pass while Decant is down.
  - name: reapplied.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [persistentvolumeclaims]
      - apiGroups: [cdi.kubevirt.io]
        apiVersions: [v1beta1]
        operations: [UPDATE]
        resources: [dataimportcrons, datasources, datavolumes, volumeimportsources]
    matchConditions:
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
      - name: has-grant
        expression: oldObject.metadata.?annotations[?'decant.io/grant'].hasValue()
      - name: names-its-manager
        expression: has(request.options.fieldManager)
  # Only warns of fields that have no effect.
  - name: settings.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/admission}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - apiGroups: [cdi.kubevirt.io]
        apiVersions: [v1beta1]
        operations: [CREATE, UPDATE]
        resources: [cdis, cdiconfigs]
    matchConditions:
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
  # Deletes Decant's own CDI object, so that another can take its name. The controller fills in the path.
  - name: default-cdi.decant.io
    clientConfig:
      service: {namespace: decant, name: decant}
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups: [cdi.kubevirt.io]
        apiVersions: [v1beta1]
        operations: [CREATE]
        resources: [cdis]
    matchConditions:
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
      - name: takes-the-name
        expression: request.name == 'cdi' && !request.dryRun
  - name: profiles.decant.io
    clientConfig:
      service: {namespace: decant, name: decant, path: /api/profile}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [persistentvolumeclaims]
    objectSelector:
      matchLabels:
        cdi.kubevirt.io/applyStorageProfile: "true"
    matchConditions:
      # A DataVolume's claim inherits the label, and is complete already.
      - name: not-decant-itself
        expression: request.userInfo.username != 'system:serviceaccount:decant:decant-controller'
