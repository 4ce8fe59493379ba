"""Filtering, sorting and grouping of a finished tree. Nothing here clusters or reads a file."""
