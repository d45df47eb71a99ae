"""The recipe for the shared encoder: `python -m training.encoder`."""
