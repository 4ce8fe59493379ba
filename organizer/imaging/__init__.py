"""Image decoding, color management and thumbnails."""
