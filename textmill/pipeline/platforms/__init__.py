"""The pipeline on Kubeflow Pipelines and Vertex AI.

`compiler` writes a spec, which `kubeflow` and `vertex` hand to their platform. There the first
container runs `changes`, and each of the others runs `task`.
"""
