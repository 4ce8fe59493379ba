"""Dialogs. Each is imported on first use, to keep startup fast."""
