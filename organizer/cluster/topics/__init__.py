"""The default topic method."""
