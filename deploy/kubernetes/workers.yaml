apiVersion: apps/v1
kind: Deployment
metadata:
  name: queens-worker
spec:
  # No `replicas`, so that applying this again does not undo a `kubectl scale`.
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: queens
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # On SIGTERM a worker delivers its finished units and ends within 2 s.
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: queens
          args:
            - worker
            - --access=/access/worker.access
            # Rechecks and `discard` go by the machine, and a pod's host name is its own.
            - --host=$(NODE_NAME)
            - --name=$(POD_NAME)
            - --log-format=json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          resources:
            # A worker starts one thread for each CPU of the limit. The requests default to the limits.
            # A thread of the stars method needs about 170 MB at N = 30.
            limits:
              cpu: "4"
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: access
              mountPath: /access
              readOnly: true
      volumes:
        # Made from the coordinator's worker.access. The pods wait until it exists.
        - name: access
          secret:
            secretName: queens-worker-access
