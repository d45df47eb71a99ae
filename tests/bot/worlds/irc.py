"""A real ngIRCd. A link that plays the network's services signs the admin in."""

import re
import socket
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import ClassVar

from ..town import PRIVATE, SUBJECTS
from .base import (
    ADMIN,
    PEOPLE,
    Shown,
    Wire,
    background_loop,
    free_port,
    is_listening,
    process,
    wait,
)

_PASSWORD = "irc-of-the-tests"
_CONFIG = """
[Global]
Name = irc.test
Info = tests
Listen = 127.0.0.1
Ports = {port}
Password = {password}
MotdPhrase = hello
[Limits]
MaxConnectionsIP = 0
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
[Server]
Name = services.test
MyPassword = link
PeerPassword = link
Passive = yes
"""


@contextmanager
def start(program, folder):
    port, config = free_port(), folder / "ngircd.conf"
    config.write_text(_CONFIG.format(port=port, password=_PASSWORD))
    with ExitStack() as stack:
        stack.enter_context(process([program, "-n", "-f", config], folder / "ngircd.log"))
        wait(lambda: is_listening(port))
        wire = stack.enter_context(closing(Wire(stack.enter_context(background_loop()), port)))
        yield Irc(wire, lambda *lines: stack.enter_context(closing(Connection(port, *lines))))


class Connection:
    def __init__(self, port, *greeting):
        self._socket, self.lines = socket.create_connection(("127.0.0.1", port)), []
        threading.Thread(target=self._read, daemon=True).start()
        self.send(*greeting)

    def close(self):
        self._socket.close()

    def send(self, *lines):
        self._socket.sendall("".join(f"{line}\r\n" for line in lines).encode())

    def ask(self, line, answer):
        """The first later line that matches `answer`."""
        start = len(self.lines)
        self.send(line)
        return wait(lambda: next(filter(re.compile(answer).search, self.lines[start:]), None))

    def notices(self, target):
        found = (re.match(rf":unsnarl\S* NOTICE {target} :(.*)", line) for line in self.lines)
        return [each[1] for each in found if each]

    def _read(self):
        with suppress(OSError), self._socket.makefile(encoding="utf-8") as file:
            for line in file:
                self.lines.append(line.rstrip("\n"))
                if line.startswith(("PING", ":irc.test PING")):
                    self.send("PONG irc.test")


class Irc:
    secrets: ClassVar = {"IRC_PASSWORD": _PASSWORD}

    def __init__(self, wire, connect):
        self._wire, self.port, self.people = wire, wire.port, {}
        self.arguments = ["irc", "127.0.0.1", "--port", wire.port, "--no-tls", "--admin", ADMIN]
        self.arguments += [f"--channel={name}" for name in SUBJECTS]
        for name in PEOPLE:
            own = ",".join(f"#{c}" for c in SUBJECTS if c != PRIVATE or name == ADMIN)
            self.people[name] = connect(f"PASS {_PASSWORD}", f"NICK {name}", f"USER {name} 0 * :-")
            wait(lambda name=name: any(" 376 " in line for line in self.people[name].lines))
            self.people[name].ask(f"JOIN {own}", " 366 ")
        self.people[ADMIN].ask(f"MODE #{PRIVATE} +s", r"\+s")
        self._services = connect("PASS link 0210-IRC+ tests|1:M", "SERVER services.test 1 :-")
        wait(lambda: any(ADMIN in line for line in self._services.lines))
        self.sign_in(ADMIN, ADMIN)

    def sign_in(self, nick, account):
        """With no account, it signs out."""
        self._services.send(f":services.test METADATA {nick} accountname :{account}")
        self._services.ask("PING services.test", "PONG")

    def wait_for_bot(self):
        wait(lambda: "unsnarl" in self.people[ADMIN].ask(f"NAMES #{PRIVATE}", " 353 "))

    def drop(self):
        lines = self.people[ADMIN].lines
        start = len(lines)
        self._wire.cut()
        wait(lambda: any(line.endswith(f"JOIN :#{PRIVATE}") for line in lines[start:]))

    def say(self, person, channel, text):
        self.people[person].ask(f"PRIVMSG #{channel} :{text}\r\nPING sent", "PONG")

    def command(self, person, text):
        """A refusal follows the answer, to show where that ends."""
        own = self.people[person]
        start = len(own.notices(person))
        own.ask(f"PRIVMSG unsnarl :{text}", "NOTICE")
        own.ask("PRIVMSG unsnarl :where", "Add your question")
        return "\n".join(own.notices(person)[start:-1])

    def press(self, person, nudge, label):
        return self.command(person, nudge.buttons[label])

    def nudges(self, person):
        lines = self.people[person].notices(person)
        return [
            Shown(lines[at - 1], dict(re.findall(r"(\w[\w ]*): /msg \S+ (\w+(?: \w+)?)", line)))
            for at, line in enumerate(lines)
            if "/msg" in line
        ]

    def posts(self, channel):
        lines = self.people[ADMIN].notices(f"#{channel}")
        return ["\n".join(lines[at : at + 2]) for at in range(0, len(lines) - 1, 2)]
