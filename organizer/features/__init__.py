"""Hashes, descriptors and embeddings of decoded images."""
