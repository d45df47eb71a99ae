"""IRC, through pydle."""
