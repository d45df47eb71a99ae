"""The app's manifest, to paste into Slack."""

from typing import Any

COMMAND, SHORTCUT, PATH = "/unsnarl", "where", "/slack/events"
#: These change which channels the bot is in, or what they are called.
CHANNEL_EVENTS = (
    *("member_joined_channel", "channel_left", "group_left", "channel_rename", "group_rename"),
    *("channel_archive", "group_archive", "channel_deleted", "group_deleted"),
)
PEOPLE_EVENTS = ("team_join", "user_change")
_SCOPES = (
    *("channels:history", "channels:join", "channels:read", "groups:history", "groups:read"),
    *("chat:write", "commands", "users:read"),
)


def manifest(address: str | None) -> dict[str, Any]:
    """`address` is where Slack can reach the bot. With none, it uses Socket Mode."""
    url = address and address.rstrip("/").removesuffix(PATH) + PATH
    command = {
        "command": COMMAND,
        "description": "Find a channel, catch up, or list open questions",
        "usage_hint": "catch me up",
        "should_escape": True,
    }
    shortcut = {
        "name": "Where does this belong?",
        "type": "message",
        "callback_id": SHORTCUT,
        "description": "Find the best channel for this message",
    }
    requests = {"request_url": url} if url else {}
    return {
        "display_information": {"name": "unsnarl", "description": "Helps questions find answers"},
        "features": {
            "bot_user": {"display_name": "unsnarl"},
            "slash_commands": [command | ({"url": url} if url else {})],
            "shortcuts": [shortcut],
        },
        "oauth_config": {"scopes": {"bot": _SCOPES}},
        "settings": {
            "event_subscriptions": {
                "bot_events": [
                    "message.channels",
                    "message.groups",
                    *CHANNEL_EVENTS,
                    *PEOPLE_EVENTS,
                ],
                **requests,
            },
            "interactivity": {"is_enabled": True, **requests},
            "socket_mode_enabled": not url,
        },
    }
