"""Cleaning, masking, tokenizers and the vocabulary."""
