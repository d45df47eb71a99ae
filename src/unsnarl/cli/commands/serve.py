"""The command that starts the web app."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

from cyclopts.validators import Number

from unsnarl.cli.display import note
from unsnarl.cli.options import Db, Location, option
from unsnarl.errors import needs_extra

_PORT = 8765


def serve(
    *,
    db: Db = None,
    demo: Annotated[
        bool,
        option(
            None, "Use a temporary store of sample chat, in place of yours.", allow_config=False
        ),
    ] = False,
    port: Annotated[int | None, option("N", f"By default {_PORT}, or the next free one.")] = None,
    host: Annotated[
        str, option("ADDRESS", "The address to listen on.", show_default=True)
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        option("NAME", "A name that the server is reached by, as behind a proxy. May be repeated."),
    ] = None,
    max_upload: Annotated[
        int, option("MB", "The largest upload.", validator=Number(gte=1), show_default=True)
    ] = 1000,
    replay: Annotated[
        list[Location] | None,
        option("EXPORT", "What the live feed replays, in place of the store's latest messages."),
    ] = None,
    jetstream: Annotated[str | None, option("URL", "Another Bluesky Jetstream address.")] = None,
    mastodon: Annotated[
        str | None, option("URL", "A Mastodon server to offer. It streams with MASTODON_TOKEN.")
    ] = None,
) -> None:
    with needs_extra("server", "The web app"):
        from unsnarl.server import serving
        from unsnarl.server.app import create_app
        from unsnarl.server.guard import LOOPBACK
        from unsnarl.server.live.sources import JETSTREAM, Jetstream, Mastodon, Source, replay_of
        from unsnarl.server.site import Site
    from unsnarl.api.analysis import SAMPLE
    from unsnarl.api.archive import Store

    token = serving.choose_token()
    feeds: dict[str, Source] = {"bluesky": Jetstream(jetstream or JETSTREAM)}
    if mastodon:
        feeds["mastodon"] = Mastodon(mastodon, os.environ.get("MASTODON_TOKEN"))
    with ExitStack() as stack:
        keep = stack.enter_context
        listener = keep(serving.listen(host, _PORT if port is None else port, or_next=port is None))
        if demo:
            store = keep(Store(Path(keep(TemporaryDirectory()), "demo.sqlite")))
            store.add(SAMPLE)
        else:
            store = keep(Store(db))
        sources = {"replay": replay_of(replay, store.database), **feeds}
        site = keep(closing(Site(store, sources, max_upload * 10**6)))
        site.warm_up()
        name = "127.0.0.1" if host in ("0.0.0.0", "::", "") else host
        address = f"{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        # A token that stays is a password, and must not end up in a service's log.
        secret = "" if os.environ.get("UNSNARL_TOKEN") else f"?token={quote(token)}"
        note("Store", "a sample, deleted when the server stops" if demo else store.database.name)
        note("Open", f"http://{address}/{secret}")
        if host not in LOOPBACK:
            note("Warning", "Other machines can connect, unencrypted. Put a TLS proxy in front.")
        serving.run(create_app(site, token, [name, *(allow_host or ())]), listener)
