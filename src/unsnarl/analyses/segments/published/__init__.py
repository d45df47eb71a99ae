"""The published tagger over frozen sentence vectors, and its three baselines."""
