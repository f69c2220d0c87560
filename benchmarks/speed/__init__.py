"""Speed and memory benchmarks. Each one yields rows of the table that `python -m benchmarks.speed` prints."""
