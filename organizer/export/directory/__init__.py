"""The export of a tree as directories of copies or links."""
