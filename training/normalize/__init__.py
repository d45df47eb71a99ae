"""The recipe for the bundled normalize models."""
