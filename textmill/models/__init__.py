"""Networks, their training and their export. Nothing here knows a task, TFX or Beam."""
