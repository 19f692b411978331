"""Predicting the next word: suggestions, generation and scores."""
