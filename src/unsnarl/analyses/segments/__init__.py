"""Where a new paragraph, section or topic begins."""
