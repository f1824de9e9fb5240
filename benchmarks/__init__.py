"""Long measurements against the papers and the peers: `python -m benchmarks --help`."""
