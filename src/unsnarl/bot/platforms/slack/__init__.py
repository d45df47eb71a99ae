"""Slack, through Bolt: by Socket Mode, or by signed HTTP requests."""
