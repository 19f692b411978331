"""Networks, their training and their export. Nothing here knows TFX or Beam."""
