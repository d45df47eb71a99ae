"""Slack's Web API, and the form that notes take there."""

from collections.abc import AsyncIterator
from html import escape
from typing import Any

from aiohttp import ClientError
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from unsnarl.bot.events import RefusedError
from unsnarl.bot.notes import Note, Part, Place, inert
from unsnarl.errors import PlatformError

Json = dict[str, Any]
#: The errors that Slack lists for every method, and that go away by themselves.
_PASSING = (
    *("ratelimited", "internal_error", "fatal_error", "service_unavailable"),
    *("request_timeout", "team_added_to_org", "org_login_required"),
)


class Web:
    def __init__(self, token: str, url: str) -> None:
        # The default handler also repeats a request whose answer was lost, which could post twice.
        waits = AsyncRateLimitErrorRetryHandler(max_retry_count=10)
        self.client = AsyncWebClient(token, f"{url.rstrip('/')}/", retry_handlers=[waits])

    async def call(self, method: str, **arguments: Any) -> Json:
        try:
            response = await getattr(self.client, method.replace(".", "_"))(**arguments)
        except SlackApiError as error:
            answer = getattr(error.response, "data", None)
            cause = answer.get("error") if isinstance(answer, dict) else None
            if cause is None or cause in _PASSING:
                raise PlatformError(
                    f"Slack failed at {method}: {cause or 'a bad answer'}. Try again later."
                ) from None
            raise RefusedError(
                f"Slack refused {method}: {cause}. Check the tokens, and the app's scopes."
            ) from None
        except (ClientError, TimeoutError) as error:
            raise PlatformError(
                f"Cannot reach Slack ({type(error).__name__}). Check the network."
            ) from None
        return dict(response.data)

    async def pages(self, method: str, key: str, **arguments: Any) -> AsyncIterator[list[Any]]:
        """A short page, or an empty one, is not the end."""
        cursor = None
        while True:
            page = await self.call(method, limit=200, cursor=cursor, **arguments)
            yield page[key]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def listing(self, method: str, key: str, **arguments: Any) -> list[Any]:
        return [item async for page in self.pages(method, key, **arguments) for item in page]


def payload(note: Note) -> Json:
    """Rich text is never parsed, so what it quotes cannot ping or link."""
    sections = [
        {"type": "rich_text_section", "elements": [_element(part) for part in line if part]}
        for line in note.lines
    ]
    blocks: list[Json] = [{"type": "rich_text", "elements": sections}]
    buttons = [
        {
            "type": "button",
            "action_id": f"button-{at}",
            "text": {"type": "plain_text", "text": label},
            "value": command,
        }
        for at, (label, command) in enumerate(note.buttons)
    ]
    if buttons:
        blocks.append({"type": "actions", "elements": buttons})
    return {"blocks": blocks, "text": escape(note.rendered()[0], quote=False)}


def _element(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": inert(part)}
    if isinstance(part, Place):
        return {"type": "channel", "channel_id": part.id}
    return {"type": "link", "url": part.url, "text": part.label}
