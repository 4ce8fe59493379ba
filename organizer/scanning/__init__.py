"""Synchronization of the catalog with the files under a root directory."""
