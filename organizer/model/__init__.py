"""The immutable values that the packages exchange."""
