# The public API. Clients talk to the coordinator alone.
apiVersion: v1
kind: Service
metadata:
  name: hopnet
spec:
  selector:
    app.kubernetes.io/component: coordinator
  ports:
    - {name: grpc, port: 7400, targetPort: grpc}
---
# The name that nodes join. It must resolve before anything is ready.
apiVersion: v1
kind: Service
metadata:
  name: hopnet-coordinator
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: coordinator
  ports:
    - {name: gossip, port: 7946, targetPort: gossip}
    - {name: gossip-udp, port: 7946, targetPort: gossip-udp, protocol: UDP}
    - {name: metrics, port: 9090, targetPort: metrics}
---
# Lists the nodes for Prometheus. Peers dial the addresses that gossip gives them.
apiVersion: v1
kind: Service
metadata:
  name: hopnet-node
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: node
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
