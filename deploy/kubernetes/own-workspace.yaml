# Apply this once if a run says that the workspace belongs to another user. By default a CSI driver
# applies fsGroup only to a ReadWriteOnce volume (fsGroupPolicy: ReadWriteOnceWithFSType).
# It runs as root, so it is not in kustomization.yaml. If the server squashes root, chown there.
apiVersion: batch/v1
kind: Job
metadata:
  name: textmill-own-workspace
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: chown
          image: python:3.11-slim-trixie
          command: [chown, "1000:1000", /workspace]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          volumeMounts:
            - { name: workspace, mountPath: /workspace }
      volumes:
        - name: workspace
          persistentVolumeClaim:
            claimName: textmill-workspace
