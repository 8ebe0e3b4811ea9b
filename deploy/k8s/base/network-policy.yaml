# The pods talk to each other and to DNS, and let Prometheus in. The kubelet's probes and port-forwards need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hopnet
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hopnet
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hopnet
      ports:
        - {port: 7400}
        - {port: 7946}
        - {port: 7946, protocol: UDP}
    - from:
        - namespaceSelector:
            matchLabels:
              hopnet-metrics: allowed
      ports:
        - {port: 9090}
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hopnet
      ports:
        - {port: 7400}
        - {port: 7946}
        - {port: 7946, protocol: UDP}
    # Clusters differ in where DNS runs.
    - ports:
        - {port: 53}
        - {port: 53, protocol: UDP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hopnet-clients
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: coordinator
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              hopnet-clients: allowed
      ports:
        - {port: 7400}
