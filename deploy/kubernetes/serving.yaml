apiVersion: apps/v1
kind: Deployment
metadata:
  name: textmill-serving
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: serving
  template:
    metadata:
      labels:
        app.kubernetes.io/component: serving
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        # The server opens no port until a version has loaded, so its probes would restart it.
        - name: await-first-version
          image: tensorflow/serving:2.21.0
          command:
            - sh
            - -c
            - until ls /workspace/serving/[0-9]*/saved_model.pb 2>/dev/null; do sleep 5; done
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { cpu: 100m, memory: 64Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: workspace, mountPath: /workspace, readOnly: true }
      containers:
        - name: serving
          image: tensorflow/serving:2.21.0
          command: [tensorflow_model_server]
          args:
            - --model_name=textmill
            - --model_base_path=/workspace/serving
            - --port=8500
            - --rest_api_port=8501
          ports:
            - { name: grpc, containerPort: 8500 }
            - { name: rest, containerPort: 8501 }
          startupProbe:
            tcpSocket: { port: rest }
            periodSeconds: 2
            failureThreshold: 150
          # Unlike the model's status, its metadata is an error while no version is loaded.
          readinessProbe:
            httpGet: { path: /v1/models/textmill/metadata, port: rest }
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /v1/models/textmill, port: rest }
            periodSeconds: 20
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi } # two versions are loaded during a swap
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # Only the versions: the rest of the workspace holds the corpus's text.
            - { name: workspace, subPath: serving, mountPath: /workspace/serving, readOnly: true }
      volumes:
        - name: workspace
          persistentVolumeClaim:
            claimName: textmill-workspace
---
apiVersion: v1
kind: Service
metadata:
  name: textmill-serving
spec:
  selector:
    app.kubernetes.io/component: serving
  ports:
    - { name: grpc, port: 8500, targetPort: grpc }
    - { name: rest, port: 8501, targetPort: rest }
