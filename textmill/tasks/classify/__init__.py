"""Giving each text one label."""
