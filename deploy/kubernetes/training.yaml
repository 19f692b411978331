apiVersion: batch/v1
kind: CronJob
metadata:
  name: textmill-training
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 43200
      backoffLimit: 2 # a killed run resumes from its checkpoint
      podFailurePolicy:
        rules:
          # Bad input, a rejection, or a workspace in use: trying again would change nothing.
          - action: FailJob
            onExitCodes:
              containerName: textmill
              operator: In
              values: [2, 3, 4]
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000 # most ReadWriteMany volumes ignore it; see own-workspace.yaml
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: textmill
              image: textmill
              args: [run, /text, --workspace, /workspace]
              resources:
                requests: { cpu: "2", memory: 4Gi }
                limits: { cpu: "4", memory: 8Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - { name: text, mountPath: /text, readOnly: true }
                - { name: workspace, mountPath: /workspace }
                - { name: home, mountPath: /home/textmill }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - name: text
              persistentVolumeClaim:
                claimName: textmill-text
            - name: workspace
              persistentVolumeClaim:
                claimName: textmill-workspace
            - { name: home, emptyDir: {} }
            - { name: tmp, emptyDir: {} }
