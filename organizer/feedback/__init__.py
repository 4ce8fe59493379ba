"""Pure functions from `Feedback` to `Feedback`, and the feedback file."""
