"""Scores of a vectorization: fidelity to the picture, and readability of the SVG."""
