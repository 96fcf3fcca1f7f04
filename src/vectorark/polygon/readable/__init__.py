"""Rounded polygons as SVG that people can read and edit."""
