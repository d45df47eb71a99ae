"""`unsnarl collect articles`, against files and a server of our own."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from types import SimpleNamespace

import pytest

pytest.importorskip("trafilatura", reason="needs the train extra")


def page(subjects, number):
    body = (
        f"<p>This is article number {number}. {subjects[0]}</p><h2>Later</h2><p>{subjects[1]}</p>"
    )
    return (
        "<html><body><nav><a href='/'>Home page.</a></nav><article><h1>Title</h1>"
        f"{body}<pre><code>rm -r x.</code></pre><p>{subjects[2]}</p></article></body></html>"
    ).encode()


def sitemap(kind, entry, urls):
    places = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{places}</{kind}>'.encode()


def documents(folder):
    files = [folder / f"{split}.jsonl" for split in ("train", "dev", "test")]
    return [json.loads(line) for f in files if f.exists() for line in f.read_bytes().splitlines()]


@pytest.fixture
def site(monkeypatch):
    """`pages` maps a path to its content, to a status, or to a path that it redirects to.

    A list has what is answered first, once each: a status, its headers and its content.
    """
    pages, visits = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            found = pages.get(self.path, 404)
            if isinstance(found, list):
                status, headers, content = found.pop(0)
                self.send_response(status)
                for header in ({"Content-Type": "text/html"} | headers).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)
                return
            self.send_response({bytes: 200, str: 302}.get(type(found), found))
            if isinstance(found, str):
                self.send_header("Location", found)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(found if isinstance(found, bytes) else b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{server.server_port}", pages=pages, visits=visits
        )
        server.shutdown()


def test_a_sitemap_becomes_a_corpus_that_trains(cli, site, subjects, tmp_path):
    paths = [f"/{n}" for n in range(10)]
    site.pages |= {path: page(subjects, path) for path in [*paths, "/private/a"]}
    # The last is this same server under another name, which makes it another site.
    others = ["/copy", "/gone", "/private/a", "/sneaky"]
    urls = [
        *(site.url + p for p in paths + others),
        site.url.replace("127.0.0.1", "localhost") + "/far",
    ]
    site.pages |= {
        "/robots.txt": b"User-agent: *\nDisallow: /priv*/\n",
        "/index.xml": sitemap("sitemapindex", "sitemap", [f"{site.url}/pages.xml.gz"]),
        "/pages.xml.gz": gzip.compress(sitemap("urlset", "url", urls)),
        "/copy": site.pages["/0"],
        "/sneaky": "/private/a",
    }
    run = cli("collect", "articles", f"{site.url}/index.xml", "-o", "corpus", "--delay", 0)
    assert "8 train, 1 dev, 1 test" in run.err
    assert all(cause in run.err for cause in ("repeats", "HTTP 404", "forbids", "own site"))
    assert not {"/private/a", "/far"} & set(site.visits)
    for document in documents(tmp_path / "corpus"):
        assert [label for _, label in document] == [1, 0, 0, 0, 0, 0, *[1, 0, 0, 0, 0] * 2]
    assert cli("train", "segments", "corpus", "--unit", "paragraph", "-o", "model").status == 0


def test_the_longer_of_our_delay_and_the_sites_is_kept(cli, site, subjects, monkeypatch):
    clock, moments = SimpleNamespace(now=0.0), []

    def sleep(seconds):
        clock.now += seconds
        moments.append(clock.now)

    fake = SimpleNamespace(sleep=sleep, monotonic=lambda: clock.now)
    monkeypatch.setattr("unsnarl.collectors.articles.web.time", fake)
    site.pages |= {"/robots.txt": b"User-agent: *\nCrawl-delay: 5\n"}
    site.pages |= {f"/{n}": page(subjects, n) for n in range(3)}
    urls = [f"{site.url}/{n}" for n in range(3)]
    for delay, kept in ((1, 5), (9, 9)):
        moments.clear()
        cli("collect", "articles", *urls, "-o", "corpus", "--delay", delay, "--limit", 2)
        assert [b - a for a, b in pairwise(moments)] == [kept] * 2


def test_pauses_redirects_and_broken_answers(cli, site, subjects, monkeypatch):
    pauses = []
    fake = SimpleNamespace(sleep=pauses.append, monotonic=lambda: 0, time=lambda: 0)
    monkeypatch.setattr("unsnarl.collectors.articles.web.time", fake)
    busy = (503, {"Retry-After": "Thu, 01 Jan 1970 00:00:42 GMT"}, b"")
    site.pages |= {
        "/busy": [busy, (200, {}, page(subjects, 0))],
        "/moved": [(301, {"Location": "/чай".encode().decode("latin-1")}, b"")],
        "/%D1%87%D0%B0%D0%B9": page(subjects, 1),
        "/cut": [(200, {"Content-Length": 100_000}, page(subjects, 2))],
        "/closed": [(429, {"Retry-After": 3600}, b"")],
        "/elsewhere": page(subjects, 3),
    }
    urls = [f"{site.url}/{name}" for name in ("busy", "moved", "cut", "closed")]
    # One site's wish for a long pause is no reason to give up another.
    urls.append(f"{site.url.replace('127.0.0.1', 'localhost')}/elsewhere")
    run = cli("collect", "articles", *urls, "-o", "corpus", "--delay", 0)
    assert "1 train, 1 dev, 1 test" in run.err
    assert all(cause in run.err for cause in ("cut off", "3600 seconds"))
    assert max(pauses) == 42


def test_nothing_is_fetched_while_robots_txt_fails(cli, site, subjects, tmp_path):
    site.pages |= {"/robots.txt": 503, "/a": page(subjects, 0)}
    run = cli("collect", "articles", f"{site.url}/a", "-o", "corpus", "--delay", 0)
    assert (run.status, site.visits) == (1, ["/robots.txt"])
    assert "robots.txt cannot be read" in run.err
    assert not (tmp_path / "corpus").exists()


def test_markdown_by_section_keeps_only_prose(cli, tmp_path):
    (tmp_path / "posts").mkdir()
    (tmp_path / "posts/a.md").write_text(
        "---\ntitle: No.\n---\n# A\n\nOne *two*. [Three](https://x.example).\n\nFour\nfive.\n\n"
        "- Item.\n\n```\ncode.\n```\n\n## B\n\nNo closing mark\n\nSix.\n"
    )
    assert cli("collect", "articles", "posts", "--unit", "section", "-o", "corpus").status == 0
    assert documents(tmp_path / "corpus") == [
        [["One two.", 1], ["Three.", 0], ["Four five.", 0], ["Six.", 1]]
    ]


def test_a_folder_with_other_files_is_not_replaced(cli, subjects, tmp_path):
    (tmp_path / "a.html").write_bytes(page(subjects, 0))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/train.jsonl").write_text("mine")
    assert cli("collect", "articles", "a.html", "-o", "mine").status == 1
    assert (tmp_path / "mine/train.jsonl").read_text() == "mine"
