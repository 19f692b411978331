"""A loaded model, and its answers for whole files. Nothing here imports TFX."""
