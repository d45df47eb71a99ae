"""The recipe for the threads models: `python -m training.threads`."""
