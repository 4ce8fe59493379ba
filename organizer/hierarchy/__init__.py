"""Construction of a named tree from an index, feedback and a vigilance. Nothing here does I/O."""
