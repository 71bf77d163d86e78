# kubectl create secret generic inferloom --from-literal=tokens="$(openssl rand -hex 32)"
# kubectl apply -k deploy/kubernetes/cpu
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml]
images:
  # Where you pushed the image of deploy/Dockerfile.
  - { name: inferloom, newName: registry.example.com/inferloom, newTag: 0.1.0 }
