apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hopnet
labels:
  - pairs:
      app.kubernetes.io/name: hopnet
    includeSelectors: true
resources:
  - namespace.yaml
  - coordinator.yaml
  - node.yaml
  - services.yaml
  - disruption-budget.yaml
  - network-policy.yaml
patches:
  - path: pod.yaml
    target:
      kind: StatefulSet
