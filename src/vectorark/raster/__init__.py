"""Render, degrade, trace and outline: the model's input."""
