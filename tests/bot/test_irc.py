"""What large networks have and ngIRCd lacks, against a scripted server."""

import asyncio
import base64
import shutil
import ssl
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest

from unsnarl.bot import events
from unsnarl.bot.notes import saying
from unsnarl.errors import PlatformError

pytest.importorskip("pydle", reason="needs the bots extra")

from unsnarl.bot.platforms.irc.adapter import Irc
from unsnarl.bot.platforms.irc.session import Network

LOGIN, MISTYPED = (base64.b64encode(b"\0unsnarl\0" + p).decode() for p in (b"sesame", b"barley"))
#: The start of a line from the bot, to the server's answer.
SCRIPT = {
    "CAP LS": [":irc.test CAP * LS :sasl account-tag server-time"],
    "CAP REQ": [":irc.test CAP * ACK :sasl account-tag server-time"],
    "AUTHENTICATE PLAIN": ["AUTHENTICATE +"],
    f"AUTHENTICATE {LOGIN}": [":irc.test 903 unsnarl :Signed in"],
    f"AUTHENTICATE {MISTYPED}": [":irc.test 904 unsnarl :Failed"],
    "WHOIS ada": [
        *(f":irc.test 319 unsnarl ada :@#{name}" for name in ("first", "second")),
        ":irc.test 318 unsnarl ada :End",
    ],
    "CAP END": [":irc.test 001 unsnarl :Welcome", ":irc.test 422 unsnarl :No MOTD"],
    "JOIN": [
        ":malformed",
        ":irc.test 324 unsnarl #help +s",
        "@time=2020-01-01T00:00:00.000Z :ada!a@host PRIVMSG #Help :\x02replayed\x02",
        ":ada!a@host NOTICE unsnarl :status",
        "@account=impostor :boss!b@host PRIVMSG unsnarl :pause",
        "@account=Boss :other!b@host PRIVMSG unsnarl :resume",
    ],
}


def test_tls_sasl_accounts_and_replays(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "req -x509 -newkey ed25519 -nodes -subj /CN=tests -addext subjectAltName=IP:127.0.0.1"
    openssl = shutil.which("openssl") or pytest.skip("openssl is not on the PATH")
    subprocess.run([openssl, *making.split(), "-keyout", key, "-out", certificate], check=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    received, heard = [], asyncio.Queue()

    async def play(reader, writer):
        async for line in reader:
            received.append(line := line.decode().rstrip())
            for start in filter(line.startswith, SCRIPT):
                writer.write("".join(f"{answer}\r\n" for answer in SCRIPT[start]).encode())
        writer.close()

    async def story():
        async with await asyncio.start_server(play, "127.0.0.1", 0, ssl=context) as server:
            port = server.sockets[0].getsockname()[1]
            network = Network("127.0.0.1", port, "unsnarl", ["#help"], sasl_password="sesame")
            platform = Irc(network, admins=["boss"])
            with pytest.raises(PlatformError, match="SSLCertVerificationError"):
                await platform.open()
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            stranger = Irc(replace(network, sasl_password="barley"))
            with pytest.raises(PlatformError, match="IRC_SASL_PASSWORD"):
                await stranger.open()
            await stranger.close()
            await platform.open()
            listening = asyncio.create_task(platform.listen(SimpleNamespace(put=heard.put_nowait)))
            found = []
            while len(found) < 3:
                if isinstance(event := await heard.get(), events.Heard | events.Asked):
                    found.append(event)
            assert await platform.visible_to("ada") == {"#first", "#second"}
            await platform.post("#help", saying("quoted\r\nQUIT :bye\x01"))
            while not received[-1].startswith("NOTICE"):
                await asyncio.sleep(0.01)
            listening.cancel()
            await platform.close()
            return found

    replayed, *commands = asyncio.run(story())
    assert f"AUTHENTICATE {LOGIN}" in received
    assert isinstance(replayed, events.Heard)
    assert (replayed.message.text, replayed.message.time.year) == ("replayed", 2020)
    assert {asked.text: asked.is_admin for asked in commands} == {"pause": False, "resume": True}
    assert received[-1] == "NOTICE #help :quoted QUIT :bye"
