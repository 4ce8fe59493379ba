"""The bars and panels around the photos."""
