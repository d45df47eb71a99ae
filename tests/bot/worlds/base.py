"""A world is a chat server on loopback, with people in it, and the real bot as a process.

Each has a `port`, `arguments` and `secrets` for the bot, and these for a test:

    say(person, channel, text) -> id      delete(person, id)      drop()
    command(person, text) -> text         press(person, nudge, label) -> text
    nudges(person) -> [Shown]             posts(channel) -> [text]
"""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

ADMIN = "boss"
PEOPLE = (ADMIN, "ada", "bo", "cy", "di")


class Shown(NamedTuple):
    text: str
    #: Each label, to whatever pressing it takes.
    buttons: dict


def wait(condition, patience=100):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def background_loop():
    """Gives a function that runs a coroutine on a loop in another thread."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield lambda action: asyncio.run_coroutine_threadsafe(action, loop).result(100)
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()


def serve(run, app, port):
    """Starts a web app, and gives a function that stops it."""
    from aiohttp import web

    runner = web.AppRunner(app, shutdown_timeout=0.1)
    run(runner.setup())
    run(web.TCPSite(runner, "127.0.0.1", port).start())
    return lambda: run(runner.cleanup())


@contextmanager
def process(command, log, **options):
    with (
        log.open("a") as file,
        subprocess.Popen(command, stdout=file, stderr=file, **options) as it,
    ):
        try:
            yield it
        finally:
            it.kill()


@contextmanager
def running_bot(world, log, *arguments, environment=None):
    """It is killed at the end, with no chance to tidy up."""
    command = [sys.executable, "-m", "unsnarl", "bot", *map(str, (*world.arguments, *arguments))]
    # With a proxy set, some libraries would send even loopback requests there.
    environment = environment or {
        k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")
    }
    log.touch()
    start = len(log.read_text())
    with process(command, log, env=environment | world.secrets) as bot:
        wait(lambda: "Channels" in log.read_text()[start:] or bot.poll() is not None)
        assert bot.poll() is None, log.read_text()
        world.wait_for_bot()
        yield bot


class Wire:
    """Stands between the bot and a real server, so that the connection can be cut."""

    def __init__(self, run, port):
        self._run, self._target, self._ends = run, port, []
        self._server = run(asyncio.start_server(self._carry, "127.0.0.1", 0))
        self.port = self._server.sockets[0].getsockname()[1]

    def cut(self):
        async def abort():
            while self._ends:
                self._ends.pop().transport.abort()

        self._run(abort())

    def close(self):
        self._server.get_loop().call_soon_threadsafe(self._server.close)
        self.cut()

    async def _carry(self, reader, writer):
        async def pipe(source, sink):
            with suppress(OSError):
                while data := await source.read(65536):
                    sink.write(data)
            sink.close()

        answers, requests = await asyncio.open_connection("127.0.0.1", self._target)
        self._ends += [writer, requests]
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))
