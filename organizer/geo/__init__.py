"""Coordinates and reverse geocoding."""
