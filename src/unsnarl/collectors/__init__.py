"""Fetches chat from a platform's API, into files that the readers know."""
