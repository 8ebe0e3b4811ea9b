# The coordinator has no budget: on a single pod, one would block every drain of its machine.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hopnet-node
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/component: node
