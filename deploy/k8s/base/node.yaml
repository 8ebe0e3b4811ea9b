# pod.yaml adds the rest of the pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hopnet-node
spec:
  replicas: 3
  serviceName: hopnet-node
  selector:
    matchLabels:
      app.kubernetes.io/component: node
  template:
    metadata:
      labels:
        app.kubernetes.io/component: node
    spec:
      containers:
        - name: hopnode
          args:
            - --join=hopnet-coordinator:7946
            - --name=$(POD_NAME)
            - --advertise=$(POD_IP)
            - --listen=0.0.0.0:7400
            - --gossip=0.0.0.0:7946
            - --health=0.0.0.0:8080
            - --metrics=0.0.0.0:9090
            - --tls-dir=/etc/hopnet/tls
          # A node takes its threads and its memory budget from the limits. Each barrier waits for the slowest node,
          # so it also requests them in full.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
