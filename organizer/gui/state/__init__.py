"""Application state and background tasks. This package contains no widgets."""
