"""The map above the grid."""
