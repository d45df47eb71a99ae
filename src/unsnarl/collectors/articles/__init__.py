"""Builds a corpus of labelled sentences from articles in HTML or Markdown."""
