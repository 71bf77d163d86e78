apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: inferloom
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: inferloom }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: inferloom
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: inferloom }
