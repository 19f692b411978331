# TEXT=/srv/text docker compose -f deploy/compose.yaml up -d     serve, and train once
# TEXT=/srv/text docker compose -f deploy/compose.yaml run train  train again
name: textmill

services:
  train:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: cpu
    image: textmill
    command: [run, /text, --workspace, /workspace]
    init: true
    volumes:
      - ${TEXT:?set TEXT to the absolute path of a folder of text}:/text:ro
      - workspace:/workspace

  # With no version yet, the server keeps looking. It opens its ports once one has loaded.
  serving:
    image: tensorflow/serving:2.21.0
    entrypoint: [tensorflow_model_server]
    command:
      - --model_name=textmill
      - --model_base_path=/workspace/serving
      - --port=8500
      - --rest_api_port=8501
    user: "1000:1000"
    read_only: true
    restart: unless-stopped
    depends_on: [train] # whose image gives the new volume its owner
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      # Only the versions: the rest of the workspace holds the corpus's text.
      - type: volume
        source: workspace
        target: /workspace/serving
        read_only: true
        volume: { subpath: serving }

volumes:
  workspace:
