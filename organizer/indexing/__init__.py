"""Construction and caching of the index, and scheduling of feature extraction."""
