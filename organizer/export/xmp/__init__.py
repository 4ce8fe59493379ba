"""The XMP sidecar export."""
