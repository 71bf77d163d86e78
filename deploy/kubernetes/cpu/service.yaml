apiVersion: v1
kind: Service
metadata:
  name: inferloom
spec:
  selector: { app: inferloom }
  ports:
    - { name: http, port: 8080, targetPort: http, appProtocol: http }
    - { name: grpc, port: 8081, targetPort: grpc, appProtocol: kubernetes.io/h2c }
