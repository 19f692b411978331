"""Giving each text any number of labels."""
