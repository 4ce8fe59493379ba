"""Clustering algorithms on arrays, with no file I/O and no Qt.

A *row* is the index of a photo. Arrays of cluster, node or label indices use -1 for "none".
"""
