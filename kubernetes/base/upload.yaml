# The upload proxy. To reach it from outside the cluster, see docs/reference/upload.md.
apiVersion: v1
kind: Service
metadata:
  name: cdi-uploadproxy
  namespace: decant
spec:
  selector:
    app.kubernetes.io/name: decant-controller
  ports:
    - {name: https, port: 443, targetPort: upload}
---
# UploadTokenRequest. The controller fills in the certificate authority.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.upload.cdi.kubevirt.io
spec:
  group: upload.cdi.kubevirt.io
  version: v1beta1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {namespace: decant, name: decant, port: 443}
---
# Learning how the API server proves itself to an aggregated API.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: decant-controller
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
  - kind: ServiceAccount
    name: decant-controller
    namespace: decant
