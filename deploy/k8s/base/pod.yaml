# What the coordinator's pod and the nodes' pods have in common: a patch on both StatefulSets.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: any
spec:
  podManagementPolicy: Parallel
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30 # SIGTERM drains for up to 25 s
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: hopnet
      containers:
        - name: hopnode
          image: hopnet:dev
          imagePullPolicy: IfNotPresent
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - {name: grpc, containerPort: 7400}
            - {name: gossip, containerPort: 7946}
            - {name: gossip-udp, containerPort: 7946, protocol: UDP}
            - {name: health, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # The kubelet has no client certificate, so health has a plaintext port of its own.
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tls, mountPath: /etc/hopnet/tls, readOnly: true}
      volumes:
        - name: tls
          projected:
            defaultMode: 288 # 0440: the pod reads through fsGroup
            sources:
              - secret: {name: hopnet-tls}
              # For a hopnet-tls that lacks gossip.key, as when cert-manager issues it.
              - secret: {name: hopnet-gossip, optional: true}
