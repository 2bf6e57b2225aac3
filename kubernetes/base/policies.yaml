# A move or an ObjectTransfer deletes a claim and creates it anew. The API server itself keeps the
# name meanwhile, so no StatefulSet can put an empty claim there, even while Decant is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: decant-reserved-names
spec:
  # Decant sees the policy refuse a claim before it relies on it.
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: PersistentVolume}
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [persistentvolumeclaims]
  validations:
    - expression: >-
        params.metadata.annotations['decant.io/reservedName'] != request.namespace + '/' + object.metadata.name ||
        (request.userInfo.username == 'system:serviceaccount:decant:decant-controller' && has(object.spec.volumeName))
      messageExpression: >-
        params.metadata.annotations['decant.io/handoverFor'] + ' is about to give this name to a claim that has data'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: decant-reserved-names
spec:
  policyName: decant-reserved-names
  validationActions: [Deny]
  paramRef:
    selector:
      matchLabels: {decant.io/handover: "true"}
    parameterNotFoundAction: Allow
---
# Such a request also retains the volume, and puts its own reclaim policy back in the end. Meanwhile
# Delete could lose the data, and Retain, a write that changes nothing, would be undone unnoticed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: decant-held-volumes
spec:
  failurePolicy: Ignore
  matchConstraints:
    objectSelector:
      matchLabels: {decant.io/handover: "true"}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [persistentvolumes]
  validations:
    - expression: >-
        request.userInfo.username == 'system:serviceaccount:decant:decant-controller' ||
        !object.metadata.?labels[?'decant.io/handover'].hasValue() ||
        (object.spec.persistentVolumeReclaimPolicy == 'Retain' && object != oldObject)
      messageExpression: >-
        object.metadata.annotations['decant.io/handoverFor'] + ' holds this volume. Set its reclaim policy once that has ended'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: decant-held-volumes
spec:
  policyName: decant-held-volumes
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: decant-transfer-controls
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: ["", cdi.kubevirt.io, decant.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [persistentvolumeclaims, datavolumes, cdis, volumemoves, nodedrains]
  # A value that is there already must not block other writes.
  validations:
    - expression: >-
        object.metadata.?annotations[?'decant.io/rateLimit'].orValue('').trim()
        .matches('^([0-9]{1,12}([.][0-9]{1,6})? *([kKmMgG][iI]?)?B?(/s)?)?$') || (oldObject != null &&
        object.metadata.?annotations[?'decant.io/rateLimit'] == oldObject.metadata.?annotations[?'decant.io/rateLimit'])
      message: decant.io/rateLimit must be bytes in a second, such as 50Mi, or 0 for no limit
    - expression: >-
        object.metadata.?annotations[?'decant.io/paused'].orValue('').trim().lowerAscii() in ['', 'true', 'false'] || (oldObject != null &&
        object.metadata.?annotations[?'decant.io/paused'] == oldObject.metadata.?annotations[?'decant.io/paused'])
      message: decant.io/paused must be true or false
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: decant-transfer-controls
spec:
  policyName: decant-transfer-controls
  validationActions: [Deny]
