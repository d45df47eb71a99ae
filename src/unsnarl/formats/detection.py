"""Decide which files of an input to read, and as what."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from unsnarl.errors import InputError
from unsnarl.formats.base import Format, Reading, UnrecognizedError, listing
from unsnarl.formats.files import File

_NAMES_SHOWN = 5
# Formats that people do have, and the way from each to one that can be read.
_ADVICE = {
    (b"<!doctype html", b"<html"): "It is a web page. Export the chat again, as JSON.",
    (b"pk\3\4", b"\xd0\xcf\x11\xe0"): "It is an office document. Save it as CSV or text.",
    (
        b"bzh",
        b"7z\xbc\xaf",
        b"rar!",
    ): "Unpack it first: only zip, tar, gzip, xz and zstd are read.",
    (b"sqlite format",): "It is a database. Export its messages as CSV.",
    (b"%pdf",): "It is a PDF. Export the chat again, as JSON or text.",
}


def identify(file: File, formats: Sequence[Format], reading: Reading) -> Format:
    """The format of a file that the user named."""
    if not file.start.strip(b" \t\r\n\xef\xbb\xbf"):
        raise InputError(f"{file.name} is empty. Check the path, or export it again.")
    if reading.options.format:
        return formats[0]
    if format := _detect(file, formats, reading):
        return format
    for format in formats:
        if file.path.suffix.lower() in format.suffixes:
            return format
    raise UnrecognizedError(
        f"{file.name} is not in a format that unsnarl knows. {_advice(file, formats)}"
    )


def identify_all(
    name: str, files: Sequence[File], formats: Sequence[Format], reading: Reading
) -> list[tuple[File, Format]]:
    """The chat files of a folder or zip. The receipt names those that are passed over."""
    found: dict[File, Format | InputError | None] = {}
    owners: dict[PurePosixPath, set[str]] = {}
    for file in files:
        try:
            found[file] = format = _detect(file, formats, reading)
        except InputError as error:
            found[file], format = error, None  # fatal, unless it turns out to be an upload
        if format and (folder := format.folder(file)):
            owners.setdefault(folder, set()).add(format.name)
        file.forget()

    chosen, unknown, uploads = [], [], []
    for file, result in found.items():
        owner = next((owners[folder] for folder in file.path.parents if folder in owners), None)
        if owner is not None and not (isinstance(result, Format) and result.name in owner):
            if isinstance(result, Format) and file.size > len("[]\r\n"):
                uploads.append(file)
        elif isinstance(result, InputError):
            raise result
        elif result:
            chosen.append((file, result))
        else:
            unknown.append(file)

    if not chosen and unknown and (len(unknown) == 1 or reading.options.format):
        return [(file, identify(file, formats, reading)) for file in unknown]
    if not chosen:
        raise UnrecognizedError(
            f"{name} holds no chat export that unsnarl knows. "
            + (_name_a_format(formats) if files else "It is empty.")
        )
    if unknown:
        reading.note(f"{name}: not read, being in no known format: {_some_names(unknown)}")
    if uploads:
        reading.note(f"{name}: taken for uploads, and read only if named: {_some_names(uploads)}")
    return chosen


def _some_names(files: list[File]) -> str:
    return listing((file.path.name for file in files), _NAMES_SHOWN)


def _detect(file: File, formats: Sequence[Format], reading: Reading) -> Format | None:
    return next((format for format in formats if format.detect(file, reading.options)), None)


def _advice(file: File, formats: Sequence[Format]) -> str:
    start = file.start[:300].lstrip(b" \t\r\n\xef\xbb\xbf").lower()
    for signatures, advice in _ADVICE.items():
        if start.startswith(signatures):
            return advice
    if start.startswith((b"{", b"[{", b"[\n", b"[\r")) and not file.outline - {"item"}:
        return "It starts like JSON, but holds no records or is damaged. Export it again."
    if keys := sorted({path.removeprefix("item.") for path in file.outline} - {"item"}):
        return f"If it is a table, name its text with --columns text=NAME. It has: {listing(keys)}."
    return (
        f"{_name_a_format(formats)} A table needs a header row, and --columns text=NAME if its "
        "columns have unusual names."
    )


def _name_a_format(formats: Sequence[Format]) -> str:
    names = ", ".join(sorted({format.name for format in formats}))
    return f"If it is one of these, say which with --format: {names}."
