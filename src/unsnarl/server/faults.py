"""What the log may say about an error that nobody expected."""

import traceback


def fault(error: BaseException) -> str:
    """Where it arose, without its message, which may quote chat, a query or a password."""
    return f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"
