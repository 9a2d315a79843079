"""Morphs between faces."""
