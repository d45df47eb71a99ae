"""Whether a reply attacks its parent, supports it, or does neither."""
