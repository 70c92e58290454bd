"""Runs the Python in the manual."""

import re
import sqlite3

import pytest

from scrapy_charset import config
from scrapy_charset.recording import stats

from .crawling import ROOT, PageSpider, crawl
from .samples import FRENCH, labelled, misread
from .server import Reply
from .test_rejections import Three


def run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    assert blocks
    names = {}
    exec("\n".join(blocks), names)
    return names


@pytest.mark.parametrize("page", ["docs/cleaning.md", "docs/settings.md", "docs/steering.md"])
def test_examples_hold(page):
    run(page)


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE products (url, name, encoding_used)")
    rows = [
        ("a", "CafÃ©", "utf-8"),
        ("b", "Caf\ufffd", "utf-8 (fallback, replacement chars)"),
        ("c", "NESTLÉ™", "gbk (detected)"),
        ("d", None, "gbk (detected)"),
    ]
    connection.executemany("INSERT INTO products VALUES (?, ?, ?)", rows)
    yield connection
    connection.close()


def test_querying(db):
    recipes = run("docs/recipes.md")
    expected = [("gbk (detected)", 2), ("utf-8 (fallback, replacement chars)", 1)]
    assert recipes["needing_a_look"](db) == expected
    assert recipes["with_lost_text"](db) == ["b"]


def test_the_most_cautious_set_up(server):
    recipe = run("docs/steering.md")
    names = ("DOWNLOADER_MIDDLEWARES", "CHARSET_META", "CHARSET_REWRITE_BODIES")
    settings = {name: recipe[name] for name in names}
    urls = server.serve({"page": Reply(body := FRENCH.encode("utf-16"), labelled("utf-8"))})
    (page,) = crawl(PageSpider, {**settings, "ADDONS": {}}, urls=urls).items
    assert (page["text"].decode(), page["body"], "encoding_used" in page) == (FRENCH, body, False)
    assert page["record"] is None


def test_a_feed_for_excel(server, tmp_path):
    (options,) = run("docs/recipes.md")["FEEDS"].values()
    crawl(Three, {"FEEDS": {str(tmp_path / "a"): options}, "CHARSET_FIELD": ""}, urls=[server.url])
    assert (tmp_path / "a").read_bytes() == "name\r\na\r\na\r\na\r\n".encode("utf-8-sig")


def test_every_setting_and_counter_is_documented():
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(CHARSET_\w+)`", manual, re.M)) == set(config.NAMES)
    counters = [key for key in stats._COUNTERS if not key.startswith("changes/")]
    assert [key for key in counters if key.rpartition("/")[2] + "`" not in manual] == []


def test_who_garbled_it():
    blame = run("docs/recipes.md")["who_garbled_it"]
    assert blame(misread(FRENCH), FRENCH.encode(), labelled("latin1")) == "the API"
    assert blame(misread(FRENCH), misread(FRENCH).encode(), labelled("utf-8")) == "the site"
    assert blame(FRENCH, FRENCH.encode(), labelled("utf-8")) == "nobody"
