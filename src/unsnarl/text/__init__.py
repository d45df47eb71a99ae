"""Tokens and the shared encoder."""
