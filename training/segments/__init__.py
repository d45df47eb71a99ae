"""The recipe for the bundled segments model: `python -m training.segments`."""
