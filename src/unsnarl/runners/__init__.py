"""Ways to drive the analyses: over a whole input, on any number of cores, or from a live feed."""
