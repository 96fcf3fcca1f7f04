"""Curves as arrays: flatten, stroke, scan and cut them."""
