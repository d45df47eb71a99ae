"""Fetches pages as a polite robot: within robots.txt, slowly, and only from the sites named."""

import time
import urllib.request
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from importlib.metadata import version
from urllib.error import HTTPError
from urllib.parse import quote, urljoin, urlsplit

from unsnarl.errors import needs_extra

with needs_extra("train", "Collecting articles"):
    from protego import Protego

AGENT = "unsnarl"
MAX_BYTES = 20_000_000
#: A site that asks for a longer pause than this many seconds is not waited for.
MAX_PAUSE = 120
_TIMEOUT, _HOPS = 30, 6


class UnavailableError(Exception):
    """One page cannot be had. The message says why."""


@dataclass(frozen=True)
class Page:
    content: bytes
    #: From the Content-Type header.
    kind: str
    charset: str | None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Each hop must pass robots.txt and wait its turn, so none is followed automatically."""

    def redirect_request(self, *_: object) -> None:
        return None


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def same_site(url: str, other: str) -> bool:
    """A page or sitemap must not be able to send us to another machine."""
    try:
        first, second = (
            ((part.hostname or "").removeprefix("www."), part.port)
            for part in map(urlsplit, (url, other))
        )
    except ValueError:
        return False
    return is_url(other) and first == second


class Robot:
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._opener.addheaders = [("User-Agent", f"{AGENT}/{version('unsnarl')}")]
        #: Each origin's rules, or why they are not known.
        self._rules: dict[str, Protego | str] = {}
        self._last_request = -float("inf")
        self._retry_after = 0.0

    def get(self, url: str) -> Page:
        try:
            return self._follow(url, checked=True)
        except HTTPError as error:
            raise UnavailableError(f"HTTP {error.code}") from None
        except (OSError, HTTPException, ValueError, zlib.error) as error:
            raise UnavailableError(str(getattr(error, "reason", error))) from None

    def _follow(self, url: str, checked: bool) -> Page:
        for _ in range(_HOPS):
            url = quote(url, safe="%/:=&?~#+!$,;'@()*[]")
            self._wait(self._pause_for(url) if checked else self._delay)
            try:
                with self._opener.open(url, timeout=_TIMEOUT) as response:
                    content, headers = response.read(MAX_BYTES + 1), response.headers
            except HTTPError as error:
                with error:
                    url = self._next_try(url, error)
                continue
            finally:
                self._last_request = time.monotonic()
            if content.startswith(b"\x1f\x8b"):
                content = zlib.decompressobj(31).decompress(content, MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise UnavailableError(f"larger than {MAX_BYTES:,} bytes")
            return Page(content, headers.get_content_type(), headers.get_content_charset())
        raise UnavailableError("too many redirects or refusals")

    def _next_try(self, url: str, error: HTTPError) -> str:
        if error.code == 429:
            asked = error.headers.get("Retry-After", "")
            self._retry_after = float(asked) if asked.isdecimal() else 10 * self._delay
            return url
        if not (300 <= error.code < 400 and "Location" in error.headers):
            raise error
        target: str = urljoin(url, error.headers["Location"])
        if not same_site(url, target):
            raise UnavailableError(f"redirects to another site, {target}")
        return target

    def _pause_for(self, url: str) -> float:
        """Refuses what robots.txt forbids, and everything if that file fails to load."""
        address = urljoin(url, "/robots.txt")
        if address not in self._rules:
            self._rules[address] = self._read_rules(address)
        rules = self._rules[address]
        if isinstance(rules, str):
            raise UnavailableError(f"its robots.txt cannot be read: {rules}")
        if not rules.can_fetch(url, AGENT):
            raise UnavailableError("robots.txt forbids it")
        rate = rules.request_rate(AGENT)
        return max(
            self._delay, rules.crawl_delay(AGENT) or 0, rate.seconds / rate.requests if rate else 0
        )

    def _read_rules(self, address: str) -> Protego | str:
        try:
            content = self._follow(address, checked=False).content
        except HTTPError as error:
            # RFC 9309: a missing file allows everything, and a failing server nothing.
            return Protego.parse("") if error.code < 500 else f"HTTP {error.code}"
        except (OSError, HTTPException, UnavailableError) as error:
            return str(getattr(error, "reason", error))
        return Protego.parse(content.decode("utf-8-sig", "replace"))

    def _wait(self, pause: float) -> None:
        pause = max(pause, self._retry_after)
        left = self._last_request + pause - time.monotonic()
        if left > max(MAX_PAUSE, self._delay):
            raise UnavailableError(f"the site asks for a pause of {pause:.0f} seconds")
        time.sleep(max(left, 0))
        self._retry_after = 0
