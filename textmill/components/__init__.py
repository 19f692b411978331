"""One TFX component a module, and the rules that they apply."""
