"""The user's commands on photos, folders, labels and the library."""
