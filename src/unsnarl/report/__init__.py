"""The HTML report: one file that works offline."""

from unsnarl.report.page import render

__all__ = ["render"]
