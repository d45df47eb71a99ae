"""How fast `unsnarl serve` answers from a large store, to one client and to 50 at once.

python -m benchmarks.store [--messages 1000000] [--db FILE|URL] [--requests 40] [--clients 50]

A store named with --db is kept, so that a second run need not fill it. It gets corrections and
messages, so do not name one of your own.
"""

import argparse
import http.client
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import numpy as np

import unsnarl
from benchmarks.harness import table
from benchmarks.store import filling
from benchmarks.store.serving import Client, serving
from training import DATA
from unsnarl.server.explorer.views import VIEWS
from unsnarl.types import Message

Request = Callable[[random.Random], str]


def requests(chat: list[Message], size: int) -> dict[str, Request]:
    """Queries are one to three words in a row from some message, so common words are common."""

    def words(draw: random.Random) -> str:
        said = draw.choice(chat).text.split() or ["help"]
        first = draw.randrange(len(said))
        return " ".join(said[first : first + draw.randint(1, 3)])[:200]

    def page(name: str) -> Request:
        def request(draw: random.Random) -> str:
            filters = [{}, {}, {"channel": draw.randint(1, 40)}, {"person": draw.randint(1, 500)}]
            filters += [{"from": "2016-01-01", "to": "2016-12-31"}, {"q": words(draw)}]
            order = draw.choice(["latest", "oldest", "longest"])
            chosen = draw.choice(filters) | {"order": order, "page": draw.choice([0, 0, 5000])}
            return f"/views/{name}?{urlencode(chosen)}"

        return request

    listings = [name for name in VIEWS if name not in ("facets", "reader", "question_rows")]
    return {
        **{f"Page: {name}": page(name) for name in listings},
        "Page: one conversation": lambda draw: f"/views/reader?at={draw.randint(1, size)}",
        "Page: review": lambda draw: f"/api/review/threads?offset={draw.randrange(50)}",
        "Search, as a page": lambda draw: f"/views/conversations?{urlencode({'q': words(draw)})}",
        "Search, by the API": lambda draw: f"/api/search?{urlencode({'q': words(draw)})}",
        "Asked before": lambda draw: f"/api/messages/{draw.randint(1, size)}/asked-before",
    }


def one_client(client: Client, kinds: dict[str, Request], count: int) -> None:
    """The server's CPU time, read in steps of 10 ms, is the steadier figure on a busy machine."""

    def row(name: str, request: Request) -> list[str]:
        draw, times = random.Random(0), []
        client.ask(request(draw))
        cpu = [client.server_cpu()]
        for _ in range(count):
            path, began = request(draw), time.perf_counter()
            client.ask(path)
            times.append(time.perf_counter() - began)
            cpu.append(client.server_cpu())
        figures = [*np.percentile(times, [50, 95]), np.percentile(np.diff(cpu), 95)]
        return [name, *(f"{1000 * seconds:.0f}" for seconds in figures)]

    headings = ["Median, ms", "95th percentile, ms", "The same of the server's CPU time"]
    table(["Request", *headings], map(row, kinds, kinds.values()))


def many_clients(connect: Callable[[], Client], kinds: dict[str, Request], size: int, count: int):
    """Each reads a page and corrects a message, three times over, with no pause."""
    numbers = random.sample(range(1, size + 1), 3 * count)

    def visit(own: list[int]) -> int:
        client, draw, errors = connect(), random.Random(own[0]), 0
        for number in own:
            try:
                client.ask(draw.choice(list(kinds.values()))(draw))
                id = json.loads(client.ask(f"/api/messages/{number}"))["id"]
                client.ask(f"/api/messages/{number}/corrections/threads", "PUT", {"parent": id})
            except (OSError, RuntimeError, http.client.HTTPException) as error:
                print(error, file=sys.stderr)
                client, errors = connect(), errors + 1
        return errors

    began = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        errors = sum(pool.map(visit, [numbers[n::count] for n in range(count)]))
    seconds, client = time.perf_counter() - began, connect()
    saved = [json.loads(client.ask(f"/api/messages/{number}")) for number in numbers]
    lost = sum(message["parent_source"] != "corrected" for message in saved)
    print(
        f"\n{count} clients at once: {3 * len(numbers)} requests in {seconds:.0f} s, "
        f"{errors} errors, {lost} of {len(numbers)} corrections lost"
    )


def measure(db: str, options: argparse.Namespace) -> None:
    chat = filling.real_chat(DATA)
    with unsnarl.Store(db) as store:
        filling.fill(store, chat, options.messages)
        size = filling.size_of(store)
        if size == options.messages:
            filling.timed_import(store, chat[:5000], size // filling.DISTINCT)
        if file := store.database.file:
            print(f"{size:,} messages in {file.stat().st_size / 1e6:,.0f} MB")
    with serving(db) as connect:
        client, kinds = connect(), requests(chat, size)
        print(f"The server starts in {client.server_cpu():.1f} s of CPU")
        one_client(client, kinds, options.requests)
        many_clients(connect, kinds, size, options.clients)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--db")
    parser.add_argument("--requests", type=int, default=40, help="of each kind")
    parser.add_argument("--clients", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(options.db or f"{folder}/store.sqlite", options)


if __name__ == "__main__":
    main()
