"""The theme and the painting functions that follow it."""
