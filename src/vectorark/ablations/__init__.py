"""Variants of the settings, each trained and scored alike, in one table."""
