"""The serving directory and the models in it. Nothing here imports TFX."""
