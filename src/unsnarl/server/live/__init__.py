"""Posts as they are written, of which only the corrected ones are kept."""
