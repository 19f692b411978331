"""All that differs by task. A `spec` module is light; the rest of a folder needs TensorFlow."""
