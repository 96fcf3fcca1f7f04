"""Vectorize a picture without a model."""
