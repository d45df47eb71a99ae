"""Puts the page, its styles, its scripts and the data into one file."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from typing import TextIO

from jinja2 import Template

from unsnarl.report.contents import MAX_MESSAGES, contents
from unsnarl.types import Analyzed, Receipt

STYLES = ("theme", "layout", "widgets", "messages", "charts", "log", "channels", "stance")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+)\.js";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
# Markup could end the data's element, and half an emoji cannot be written as UTF-8.
_UNSAFE = re.compile("[<>&\u2028\u2029\ud800-\udfff]")


def render(
    results: Iterable[Analyzed],
    receipt: Receipt | None,
    file: TextIO,
    *,
    max_messages: int = MAX_MESSAGES,
) -> None:
    """Write the report to a UTF-8 text file.

    `receipt` is read only after `results` have run out, and nothing is written before that.
    Past `max_messages`, the report keeps the latest conversations and says what it left out.
    """
    data = json.dumps(
        contents(results, receipt, max_messages), ensure_ascii=False, separators=(",", ":")
    )
    style = "".join(_asset("styles", f"{name}.css") for name in STYLES)
    script = _bundle("app", set())
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", data)
    page = Template(_asset("page.html"), trim_blocks=True, keep_trailing_newline=True)
    file.write(page.render(policy=policy, style=style, script=script, data=data))


def _asset(*path: str) -> str:
    return files("unsnarl.report").joinpath("/".join(("assets", *path))).read_text("utf-8")


def _bundle(module: str, included: set[str]) -> str:
    """A JavaScript module after all that it imports, as one script.

    A server can hand out the same files as they are. Here they share one scope, so no two may
    declare the same top-level name.
    """
    if module in included:
        return ""
    included.add(module)
    source = _asset("scripts", f"{module}.js")
    imported = [_bundle(name, included) for name in _IMPORT.findall(source)]
    return "".join(imported) + _EXPORT.sub("", _IMPORT.sub("", source))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
