"""One file for each version of the schema. A file never changes once it is released."""
