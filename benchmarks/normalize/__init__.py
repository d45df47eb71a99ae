"""The benchmarks of normalize."""
