"""Directory listing, sidecar pairing and the readers of the metadata formats."""
