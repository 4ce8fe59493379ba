"""PHTC as published (Meng and Tan 2012)."""
