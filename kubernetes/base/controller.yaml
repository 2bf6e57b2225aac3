# Each key is one setting of docs/reference/configuration.md. Restart the controller after a change.
apiVersion: v1
kind: ConfigMap
metadata:
  name: decant-config
  namespace: decant
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: decant-controller
  namespace: decant
  labels:
    app.kubernetes.io/name: decant-controller
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: decant-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: decant-controller
    spec:
      serviceAccountName: decant-controller
      priorityClassName: decant-controller
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: decant-controller
      securityContext:
        runAsNonRoot: true
        runAsUser: 1001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: decant
          imagePullPolicy: IfNotPresent
          command: [decant-controller]
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - name: VARIABLE_SOURCE_DIRS
              value: /etc/decant
            - name: WEBHOOK_PORT
              value: "10250"
            - name: DECANT_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: DECANT_POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          ports:
            - name: http
              containerPort: 9080
            - name: https
              containerPort: 9443
            - name: upload
              containerPort: 9444
            # The same as https. The control plane of a private GKE cluster reaches only 443 and 10250.
            - name: webhook
              containerPort: 10250
          startupProbe:
            httpGet: {path: /health/started, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 900
          # A starved replica answers late. Dropping or restarting it would only cost more time.
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 1
            timeoutSeconds: 30
            failureThreshold: 10
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 60
            failureThreshold: 5
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/decant, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: config
          configMap:
            name: decant-config
---
apiVersion: v1
kind: Service
metadata:
  name: decant
  namespace: decant
spec:
  selector:
    app.kubernetes.io/name: decant-controller
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: https, port: 443, targetPort: webhook}
