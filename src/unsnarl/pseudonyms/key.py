"""The secret from which pseudonyms are drawn."""

import hmac
import os
import secrets
from pathlib import Path

from unsnarl.errors import InputError

# None of these is a usual first name or surname, so a pseudonym does not seem to be someone else.
_QUALITIES = """
    Agile Airy Alpine Arctic Azure Balmy Bouncy Brave Breezy Brisk Bronze Calm Candid Cheery Civil
    Clever Cloudy Coastal Cobalt Cosmic Crisp Curious Dapper Daring Deft Dreamy Eager Earnest Fabled
    Fleet Fluent Foggy Frosty Gentle Glossy Grassy Hearty Humble Jaunty Jovial Kindly Leafy Lively
    Lofty Lucid Lunar Mellow Minty Modest Mossy Nimble Patient Placid Plucky Polar Quiet Rapid
    Rustic Serene Snowy Solar Spry Steady Tidy
""".split()  # noqa: SIM905
_ANIMALS = """
    Alpaca Badger Beetle Bison Camel Cheetah Cicada Condor Cougar Coyote Dingo Dolphin Egret Ferret
    Gazelle Gecko Gibbon Giraffe Gopher Heron Hornet Ibex Iguana Impala Jackal Kestrel Koala Lemur
    Leopard Llama Lobster Lynx Macaw Magpie Manatee Marmot Meerkat Moose Narwhal Newt Ocelot Octopus
    Okapi Osprey Otter Panda Pelican Penguin Plover Puffin Quokka Raccoon Rhino Squid Tapir Toucan
    Turtle Vole Wallaby Walrus Weasel Wombat Yak Zebra
""".split()  # noqa: SIM905


class Key:
    """Gives the same answers for the same secret, and nothing can be learnt of them without it."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def digest(self, text: str) -> str:
        return hmac.digest(self._secret, text.encode(errors="surrogatepass"), "sha256").hex()

    def is_pseudonym(self, word: str) -> bool:
        return word in self._taken

    def name(self, identity: str) -> str:
        """A pseudonym such as `BriskOtter417`: one word, so that a mention is easy to link."""
        if identity not in self._names:
            number = int(self.digest(f"name:{identity}"), 16)
            number, quality = divmod(number, len(_QUALITIES))
            number, animal = divmod(number, len(_ANIMALS))
            name = f"{_QUALITIES[quality]}{_ANIMALS[animal]}{number % 1000:03}"
            number //= 1000
            while name in self._taken:
                number, digit = divmod(number, 10)
                name += str(digit)
            self._names[identity] = name
            self._taken.add(name)
        return self._names[identity]


def load_key(file: Path | None) -> tuple[Key, str]:
    """The key, and a note on where it came from. A file that does not exist yet is created."""
    secret = secrets.token_hex(32).encode()
    if file is None:
        return Key(secret), "a random key that was not kept (--key FILE keeps one)"
    try:
        if not file.exists():
            with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as new:
                new.write(secret + b"\n")
            return Key(secret), "a new key, saved in the --key file: keep it private"
        secret = file.read_bytes().strip()
    except OSError as error:
        raise InputError(
            f"Cannot use the key file {file}: {error.strerror}. Name a file that can be read, "
            "or a new one in a folder that exists."
        ) from error
    if not secret:
        raise InputError(f"The key file {file} is empty. Delete it, and a new key will be made.")
    return Key(secret), "the key in the --key file"
