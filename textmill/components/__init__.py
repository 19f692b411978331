"""One TFX component a module."""
