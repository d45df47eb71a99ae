"""What large networks have and ngIRCd lacks, against a scripted server."""

import asyncio
import base64
import shutil
import ssl
import subprocess
from types import SimpleNamespace

import pytest

from unsnarl.bot import events
from unsnarl.bot.notes import saying
from unsnarl.errors import PlatformError

irc = pytest.importorskip("unsnarl.bot.platforms.irc", reason="needs the bots extra")

LOGIN = base64.b64encode(b"\0unsnarl\0sesame").decode()
#: The start of a line from the bot, to the server's answer.
SCRIPT = {
    "CAP LS": [":irc.test CAP * LS :sasl account-tag server-time"],
    "CAP REQ": [":irc.test CAP * ACK :sasl account-tag server-time"],
    "AUTHENTICATE PLAIN": ["AUTHENTICATE +"],
    f"AUTHENTICATE {LOGIN}": [":irc.test 903 unsnarl :Signed in"],
    "CAP END": [":irc.test 001 unsnarl :Welcome", ":irc.test 422 unsnarl :No MOTD"],
    "JOIN": [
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
            network = irc.Network("127.0.0.1", port, "unsnarl", ["#help"], sasl_password="sesame")
            platform = irc.Irc(network, admins=["boss"])
            with pytest.raises(PlatformError, match="SSLCertVerificationError"):
                await platform.open()
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            await platform.open()
            listening = asyncio.create_task(platform.listen(SimpleNamespace(put=heard.put_nowait)))
            found = [await heard.get() for _ in range(3)]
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
