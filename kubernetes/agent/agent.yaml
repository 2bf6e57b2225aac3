apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: decant-agent
  namespace: decant
  labels:
    app.kubernetes.io/name: decant-agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: decant-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: decant-agent
    spec:
      serviceAccountName: decant-agent
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 5
      nodeSelector:
        kubernetes.io/os: linux
      # Volumes must be deleted on cordoned and full nodes too.
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: decant
          imagePullPolicy: IfNotPresent
          command: [decant-agent, /etc/decant]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - {name: KUBELET_FOLDER, value: /var/lib/kubelet}
          # The default path would be a file in the node's /dev.
          terminationMessagePath: /tmp/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
          ports:
            - name: commands
              containerPort: 9190
          startupProbe:
            httpGet: {path: /health, port: commands}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 600
          livenessProbe:
            httpGet: {path: /health, port: commands}
            periodSeconds: 30
            timeoutSeconds: 60
            failureThreshold: 5
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {memory: 512Mi}
          securityContext:
            # For loop devices and mounts.
            privileged: true
            runAsUser: 0
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: identity, mountPath: /etc/decant, readOnly: true}
            - {name: pools, mountPath: /var/lib/decant, mountPropagation: HostToContainer}
            - {name: links, mountPath: /run/decant}
            # The CSI driver's socket, and the pods' mounts.
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: devices, mountPath: /dev}
            # To turn off a loop device's discards: a pod's own /sys may be read-only.
            - {name: device-settings, mountPath: /sys/devices/virtual}
      volumes:
        - name: identity
          downwardAPI:
            items:
              - path: uid
                fieldRef: {fieldPath: metadata.uid}
              - path: controller-key
                fieldRef:
                  fieldPath: metadata.annotations['decant.io/controllerKey']
        - name: pools
          hostPath: {path: /var/lib/decant, type: DirectoryOrCreate}
        - name: links
          hostPath: {path: /run/decant, type: DirectoryOrCreate}
        - name: kubelet
          hostPath: {path: /var/lib/kubelet, type: DirectoryOrCreate}
        - name: devices
          hostPath: {path: /dev, type: Directory}
        - name: device-settings
          # Its folder block appears only once the kernel has loaded the loop driver.
          hostPath: {path: /sys/devices/virtual, type: Directory}
