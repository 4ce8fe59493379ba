"""SQLite stores and file caches."""
