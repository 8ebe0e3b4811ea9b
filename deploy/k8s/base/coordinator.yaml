# pod.yaml adds the rest of the pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hopnet-coordinator
spec:
  replicas: 1 # never more: two coordinators would be two catalogs
  serviceName: hopnet-coordinator
  selector:
    matchLabels:
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
    spec:
      containers:
        - name: hopnode
          args:
            - --coordinator
            - --data-dir=/var/lib/hopnet/data
            - --name=$(POD_NAME)
            - --advertise=$(POD_IP)
            - --listen=0.0.0.0:7400
            - --gossip=0.0.0.0:7946
            - --health=0.0.0.0:8080
            - --metrics=0.0.0.0:9090
            - --tls-dir=/etc/hopnet/tls
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/hopnet}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
