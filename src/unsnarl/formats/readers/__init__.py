"""One module for each kind of export."""

from unsnarl.formats.readers import convokit, irc, slack, tables

#: In the order they are tried: a particular platform comes before a table that could be anything.
BUILT_IN = (
    slack.FORMAT,
    convokit.FORMAT,
    tables.PARQUET,
    tables.JSON_LINES,
    irc.FORMAT,
    tables.CSV,
)
