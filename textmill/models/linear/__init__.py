"""Solves a linear classifier exactly, and chooses its regularisation."""
