"""The report's views over a whole store: figures from arrays, and lists a page at a time."""
