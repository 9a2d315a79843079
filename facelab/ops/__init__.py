"""Portraits in, portraits out."""
