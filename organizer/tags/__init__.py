"""Keyword normalization and the photo-by-tag matrix."""
