"""Reading, splitting and tokenizing text."""
