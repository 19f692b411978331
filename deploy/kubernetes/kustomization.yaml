apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - volumes.yaml
  - training.yaml
  - serving.yaml

labels:
  - pairs:
      app.kubernetes.io/name: textmill
    includeSelectors: true

# kustomize edit set image textmill=REGISTRY/textmill:TAG
images:
  - name: textmill
    newTag: 0.3.0
