"""Quality and speed benchmarks. They generate the tables of docs/quality.md and docs/speed.md."""
