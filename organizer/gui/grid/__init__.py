"""The grid of folder cards and photo thumbnails."""
