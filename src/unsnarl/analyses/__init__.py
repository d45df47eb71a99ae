"""The analyses. Each follows `contract`, and none imports another."""
