"""Runs the Python in the manual."""

import re
import sqlite3

import pytest

from .crawling import ROOT
from .samples import FRENCH, labelled, misread


def run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    assert blocks
    names = {}
    exec("\n".join(blocks), names)
    return names


@pytest.mark.parametrize("page", ["docs/cleaning.md", "docs/settings.md"])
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


def test_repairing_rows(db):
    assert run("docs/recipes.md")["repair_names"](db) == ["b"]
    names = [name for (name,) in db.execute("SELECT name FROM products ORDER BY url")]
    assert names == ["Café", "Caf\ufffd", "NESTLÉ™", None]


def test_who_garbled_it():
    blame = run("docs/recipes.md")["who_garbled_it"]
    assert blame(misread(FRENCH), FRENCH.encode(), labelled("latin1")) == "the API"
    assert blame(misread(FRENCH), misread(FRENCH).encode(), labelled("utf-8")) == "the site"
    assert blame(FRENCH, FRENCH.encode(), labelled("utf-8")) == "nobody"
