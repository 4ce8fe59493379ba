"""The speed benchmark, whose results are in docs/speed.md. Run `python -m benchmarks.speed --help`."""
