"""The quality benchmark, whose results are in docs/quality.md. Run `python -m benchmarks.quality --help`."""
