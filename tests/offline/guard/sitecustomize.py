"""Refuses and records every connection and name lookup, but those to `GUARD_ALLOWS`.

With this folder on PYTHONPATH, Python loads it before anything else, in child processes too. It
sees all that goes through the `socket` module, and not what a compiled library does by itself.
"""

import os
import sys

#: Ports of 127.0.0.1.
PORTS = {int(port) for port in os.environ.get("GUARD_ALLOWS", "").split()}
LOOKUPS = {
    f"socket.{name}" for name in ("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
}
CONNECTIONS = {"socket.connect", "socket.sendto", "socket.sendmsg"}


def record(line):
    with open(os.environ["GUARD_LOG"], "a", encoding="utf-8") as log:  # noqa: PTH123
        print(line, file=log)


def guard(event, arguments):
    if event in LOOKUPS:
        # A numeric address is only parsed.
        target, is_allowed = (
            arguments[0],
            event == "socket.getaddrinfo" and arguments[0] == "127.0.0.1",
        )
    elif event in CONNECTIONS and isinstance(target := arguments[1], tuple):
        # On Windows, asyncio's own pair of sockets is made by connecting one to the other.
        is_own = sys._getframe(1).f_code.co_name.endswith("socketpair")
        is_allowed = is_own or (target[0] == "127.0.0.1" and target[1] in PORTS)
    else:
        return
    if not is_allowed:
        record(f"refused {event} {target}")
        raise PermissionError(f"the tests' guard refuses {target}")


if "GUARD_LOG" in os.environ:
    sys.addaudithook(guard)
    record("guarded")
