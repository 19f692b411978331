"""One tokenizer a module, as data. `schemas.registry` lists them."""
