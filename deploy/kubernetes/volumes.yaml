# Training and serving pods can land on different nodes. The storage must offer file locks and
# atomic renames, as NFSv4 does and a mounted bucket does not.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: textmill-workspace
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: textmill-text
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
