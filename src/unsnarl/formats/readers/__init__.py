"""One module for each kind of export."""

from unsnarl.formats.readers import (
    bluesky,
    captions,
    convokit,
    discord,
    irc,
    mastodon,
    matrix,
    mattermost,
    reddit,
    slack,
    tables,
    telegram,
    twitter,
    whatsapp,
    zulip,
)

#: In the order they are tried: a particular platform comes before a table that could be anything.
BUILT_IN = (
    convokit.FORMAT,
    tables.OUR_JSON_LINES,
    slack.FORMAT,
    discord.FORMAT,
    telegram.FORMAT,
    matrix.FORMAT,
    mattermost.FORMAT,
    zulip.FORMAT,
    reddit.FORMAT,
    twitter.FORMAT,
    mastodon.FORMAT,
    bluesky.FORMAT,
    captions.VTT,
    captions.SRT,
    tables.PARQUET,
    tables.JSON_LINES,
    whatsapp.FORMAT,
    irc.FORMAT,
    tables.CSV,
)
