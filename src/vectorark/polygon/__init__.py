"""Rounded polygons: fit them to a drawing, write them as text, and draw them again."""
