"""Ways to drive a pipeline."""
