"""Links and HTML, as plain text."""


def labelled_link(url: str, label: str | None) -> str:
    """A link with its label, unless the label only repeats it.

    >>> labelled_link("https://example.org", "docs"), labelled_link("mailto:a@b.org", "a@b.org")
    ('docs (https://example.org)', 'a@b.org')
    """
    if not label:
        return url.removeprefix("mailto:")
    if label.rstrip("….") not in url or " " in label or not any(mark in label for mark in ".@+/"):
        return f"{label} ({url})"
    # Platforms link what only looks like an address, such as setup.py. Keep that as typed.
    return label if url.rstrip("/").endswith(label.rstrip("/")) else url
