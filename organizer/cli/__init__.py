"""The command line: a thin layer over `Library`, which is imported only once a command runs."""
