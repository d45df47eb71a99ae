"""The command that starts the web app."""

import os
from contextlib import closing
from typing import Annotated
from urllib.parse import quote

from cyclopts import Parameter

from unsnarl.cli.archive import Db
from unsnarl.cli.display import say
from unsnarl.errors import UsageError, needs_extra

_PORT = 8765


def serve(
    *,
    port: Annotated[
        int | None, Parameter(help=f"By default {_PORT}, or the next free one.")
    ] = None,
    host: Annotated[
        str, Parameter(help="The address to listen on.", show_default=True)
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Parameter(help="A name that the server is reached by, as behind a proxy.")
    ] = None,
    db: Db = None,
    max_upload: Annotated[int, Parameter(help="In megabytes.", show_default=True)] = 1000,
    replay: Annotated[
        list[str] | None,
        Parameter(help="An export for the live feed to replay, in place of the store's latest."),
    ] = None,
    jetstream: Annotated[str | None, Parameter(help="Another Bluesky Jetstream address.")] = None,
    mastodon: Annotated[
        str | None, Parameter(help="A Mastodon server to offer. It streams with MASTODON_TOKEN.")
    ] = None,
) -> None:
    """Explore, search and correct the store in a browser."""
    with needs_extra("server", "The web app"):
        from unsnarl.server import serving
        from unsnarl.server.app import create_app
        from unsnarl.server.guard import LOOPBACK
        from unsnarl.server.live.sources import JETSTREAM, Jetstream, Mastodon, Source, replay_of
        from unsnarl.server.site import Site
    from unsnarl.api.archive import Store

    if max_upload < 1:
        raise UsageError("--max-upload is 1 or more megabytes.")
    token = serving.choose_token()
    feeds: dict[str, Source] = {"bluesky": Jetstream(jetstream or JETSTREAM)}
    if mastodon:
        feeds["mastodon"] = Mastodon(mastodon, os.environ.get("MASTODON_TOKEN"))
    listener = serving.listen(host, _PORT if port is None else port, or_next=port is None)
    with listener, Store(db) as store:
        sources = {"replay": replay_of(replay, store.database), **feeds}
        with closing(Site(store, sources, max_upload * 10**6)) as site:
            site.warm_up()
            name = "127.0.0.1" if host in ("0.0.0.0", "::", "") else host
            address = f"{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
            # A token that stays is a password, and must not end up in a service's log.
            secret = "" if os.environ.get("UNSNARL_TOKEN") else f"?token={quote(token)}"
            say(f"Store    {store.database.name}")
            say(f"Open     http://{address}/{secret}")
            if host not in LOOPBACK:
                say("Warning  Other machines can connect, unencrypted. Put a TLS proxy in front.")
            serving.run(create_app(site, token, [name, *(allow_host or ())]), listener)
