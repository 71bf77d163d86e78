# One NVIDIA GPU a replica. The cluster needs NVIDIA's device plugin, and an adapter that serves Prometheus's metrics.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../cpu]
images:
  - { name: registry.example.com/inferloom, newTag: 0.1.0-cuda }
patches:
  - target: { kind: Deployment }
    patch: |
      # Named, so that a pod without a working GPU fails, and does not serve slowly.
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --backend=cuda }
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: "4", memory: 8Gi }
          limits: { cpu: "4", memory: 8Gi, nvidia.com/gpu: 1 }
      - op: add
        path: /spec/template/spec/tolerations
        value: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      # There may be no spare GPU for one more pod.
      - { op: replace, path: /spec/strategy/rollingUpdate, value: { maxUnavailable: 1, maxSurge: 0 } }
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      # The CPU does not show how busy a GPU is, and the queue does.
      - op: replace
        path: /spec/metrics
        value:
          - type: Pods
            pods:
              metric: { name: inferloom_waiting }
              target: { type: AverageValue, averageValue: "4" }
