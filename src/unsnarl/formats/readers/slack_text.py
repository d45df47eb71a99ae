"""Slack's markup and Block Kit layouts, as the text that a person saw."""

import re
from collections.abc import Mapping
from typing import Any

from unsnarl.formats.export_tokens import strip_tokens
from unsnarl.formats.markup import labelled_link, unescape

_TOKEN = re.compile(r"<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>")
_INLINE = {"rich_text_section", "rich_text_quote", "rich_text_preformatted"}


class Markup:
    """Renders the text of one workspace, given the names of its people and channels by id."""

    def __init__(self, people: Mapping[str, str], channels: Mapping[str, str]) -> None:
        self._people, self._channels = people, channels

    def text(self, source: str) -> str:
        """Resolve the tokens first and unescape once, so that a typed `&lt;` stays as typed.

        >>> Markup({"U1": "ada"}, {}).text("<@U1> is a &lt; b? <https://example.org|docs>")
        '@ada is a < b? docs (https://example.org)'
        """
        if "<" in source:
            source = _TOKEN.sub(lambda found: self._token(found[1], found[2]), source)
        return strip_tokens(unescape(source))

    def blocks(self, node: Any) -> str:
        """The text of a block, or a list of them."""
        if isinstance(node, list):
            return "\n".join(filter(None, map(self.blocks, node)))
        if not isinstance(node, dict):
            return ""
        kind, text = str(node.get("type")), node.get("text")
        if kind in _INLINE and isinstance(node.get("elements"), list):
            line = "".join(map(self.blocks, node["elements"]))
            if kind == "rich_text_preformatted":
                return f"```{line}```"
            return "> " + line.replace("\n", "\n> ") if kind == "rich_text_quote" else line
        match kind:
            case "user" | "channel":
                return self._token(
                    ("@" if kind == "user" else "#") + str(node.get(f"{kind}_id")), None
                )
            case "broadcast" | "usergroup":
                return f"@{node.get('range') or node.get('usergroup_id')}"
            case "emoji":
                return f":{node.get('name')}:"
            case "link":
                return strip_tokens(labelled_link(str(node.get("url")), text and str(text)))
            case "actions":
                return ""
        if isinstance(text, str):
            return strip_tokens(text) if kind == "text" else self.text(text)
        return self.blocks([text, node.get("fields"), node.get("elements"), node.get("rows")])

    def attachment(self, attachment: Mapping[str, Any]) -> str:
        """The text of one of the cards that bots post."""
        parts = [attachment.get(key) for key in ("pretext", "title", "text")]
        if isinstance(fields := attachment.get("fields"), list):
            parts += [f"{f.get('title')}: {f.get('value')}" for f in fields if isinstance(f, dict)]
        written = self.text("\n".join(part for part in parts if part and isinstance(part, str)))
        return (
            written
            or self.blocks(attachment.get("blocks"))
            or self.text(str(attachment.get("fallback") or ""))
        )

    def _token(self, target: str, label: str | None) -> str:
        name = target[1:]
        match target[0]:
            case "@":
                return "@" + (self._people.get(name) or label or name).removeprefix("@")
            case "#":
                return "#" + (self._channels.get(name) or label or name)
            case "!" if name.startswith("date^"):
                return label or name
            case "!":
                return "@" + (label or name.removeprefix("subteam^")).removeprefix("@")
        return (
            labelled_link(target, label)
            if ":" in target
            else f"<{target}{'|' + label if label else ''}>"
        )
