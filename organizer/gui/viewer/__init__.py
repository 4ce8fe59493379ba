"""The single-photo viewer."""
