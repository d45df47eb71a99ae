"""Fetches pages as a polite robot: within robots.txt, slowly, and only from the sites named."""

import time
import urllib.request
import zlib
from collections import defaultdict
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from urllib.error import HTTPError
from urllib.parse import quote, urljoin, urlsplit

from unsnarl.errors import needs_extra

with needs_extra("train", "Collecting articles"):
    from protego import Protego

AGENT = "unsnarl"
#: The most that a sitemap may have, by its protocol.
MAX_BYTES = 50 * 2**20
#: A site that asks for a longer pause than this many seconds is not waited for.
MAX_PAUSE = 120
_TIMEOUT, _HOPS = 30, 6
_UNESCAPED = "%/:=&?~#+!$,;'@()*[]"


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
            for part in (urlsplit(_in_ascii(url)), urlsplit(_in_ascii(other)))
        )
    except ValueError:
        return False
    return is_url(other) and first == second


@dataclass
class _Site:
    #: Those of its robots.txt, or why they are not known. None until that has been asked for.
    rules: Protego | str | None = None
    #: The seconds that it last asked us to wait.
    retry_after: float = 0


class Robot:
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._opener.addheaders = [("User-Agent", f"{AGENT}/{version('unsnarl')}")]
        #: By the address of their robots.txt.
        self._sites = defaultdict[str, _Site](_Site)
        self._last_request = -float("inf")

    def get(self, url: str) -> Page:
        try:
            return self._follow(url, checked=True)
        except HTTPError as error:
            raise UnavailableError(f"HTTP {error.code}") from None
        except (OSError, HTTPException, ValueError, zlib.error) as error:
            raise UnavailableError(str(getattr(error, "reason", error))) from None

    def _follow(self, url: str, checked: bool) -> Page:
        for _ in range(_HOPS):
            url = _in_ascii(url)
            site = self._sites[urljoin(url, "/robots.txt")]
            self._wait(site, self._pause_for(site, url) if checked else self._delay)
            try:
                with self._opener.open(url, timeout=_TIMEOUT) as response:
                    return _page(response)
            except HTTPError as error:
                with error:
                    url = self._next_try(site, url, error)
            finally:
                self._last_request = time.monotonic()
        raise UnavailableError("too many redirects or refusals")

    def _next_try(self, site: _Site, url: str, error: HTTPError) -> str:
        asked = _seconds_in(error.headers.get("Retry-After", ""))
        if error.code == 429 or (error.code == 503 and asked is not None):
            site.retry_after = 10 * self._delay if asked is None else asked
            return url
        if not (300 <= error.code < 400 and "Location" in error.headers):
            raise error
        # The header's bytes were read as Latin-1, and are most often UTF-8.
        target: str = urljoin(url, quote(error.headers["Location"], _UNESCAPED, "latin-1"))
        if not same_site(url, target):
            raise UnavailableError(f"redirects to another site, {target}")
        return target

    def _pause_for(self, site: _Site, url: str) -> float:
        """Refuses what robots.txt forbids, and everything if that file fails to load."""
        if site.rules is None:
            site.rules = self._read_rules(urljoin(url, "/robots.txt"))
        if isinstance(rules := site.rules, str):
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

    def _wait(self, site: _Site, pause: float) -> None:
        pause = max(pause, site.retry_after)
        if pause > max(MAX_PAUSE, self._delay):
            raise UnavailableError(f"the site asks for a pause of {pause:.0f} seconds")
        time.sleep(max(self._last_request + pause - time.monotonic(), 0))
        site.retry_after = 0


def _page(response: HTTPResponse) -> Page:
    content, headers = response.read(MAX_BYTES + 1), response.headers
    # A read of a given size does not complain if the connection ends early.
    is_whole = not response.length
    if content.startswith(b"\x1f\x8b") and len(content) <= MAX_BYTES:
        unzipper = zlib.decompressobj(31)
        content, is_whole = unzipper.decompress(content, MAX_BYTES + 1), unzipper.eof
    if len(content) > MAX_BYTES:
        raise UnavailableError(f"larger than {MAX_BYTES:,} bytes")
    if not is_whole:
        raise UnavailableError("cut off before its end")
    return Page(content, headers.get_content_type(), headers.get_content_charset())


def _seconds_in(retry_after: str) -> float | None:
    """The header has either seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else None


def _in_ascii(url: str) -> str:
    """
    >>> _in_ascii("http://пример.test/чай")
    'http://xn--e1afmkfd.test/%D1%87%D0%B0%D0%B9'
    """
    parts = urlsplit(url)
    return quote(parts._replace(netloc=parts.netloc.encode("idna").decode()).geturl(), _UNESCAPED)
