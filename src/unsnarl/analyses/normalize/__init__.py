"""Lexical normalisation: what noisy text says in standard spelling."""
