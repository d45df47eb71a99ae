"""Rebuilds the bundled stance model: `python -m training.stance`."""
