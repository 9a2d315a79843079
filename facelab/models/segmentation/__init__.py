"""Soft masks of one person and their parts."""

CHECKPOINT = "segmentation"
