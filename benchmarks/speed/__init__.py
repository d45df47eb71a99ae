"""Speed and scale, through every interface."""
