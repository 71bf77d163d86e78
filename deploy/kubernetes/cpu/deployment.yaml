apiVersion: apps/v1
kind: Deployment
metadata:
  name: inferloom
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: { app: inferloom }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: inferloom }
    spec:
      # The pause before the signal, then a request's 30 s, then 5 s for a slow client to take its answer.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: inferloom }
      containers:
        - name: inferloom
          image: inferloom
          args: [serve, --config=faces, --host=0.0.0.0, --port=8080, --grpc-port=8081]
          env:
            - name: INFERLOOM_TOKENS
              valueFrom:
                secretKeyRef: { name: inferloom, key: tokens }
            # For people in Postgres, with --gallery=postgres://USER@HOST/DATABASE in the arguments.
            - name: INFERLOOM_ADMIN_TOKENS
              valueFrom:
                secretKeyRef: { name: inferloom, key: admin-tokens, optional: true }
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: inferloom, key: postgres-password, optional: true }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: grpc, containerPort: 8081 }
          # The server sizes its pool of workers by the limits.
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 2Gi }
          # It is alive while it downloads and loads its models, and has ten minutes for that.
          startupProbe:
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 5
          livenessProbe:
            httpGet: { path: /v2/health/live, port: http }
            timeoutSeconds: 5
          lifecycle:
            # Requests go on arriving until every node has heard that the pod is going.
            preStop:
              exec: { command: [sleep, "5"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: cache, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
