"""Process pools, atomic writes and application directories."""
