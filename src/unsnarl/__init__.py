"""Make messy group chat readable."""
