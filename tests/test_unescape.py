"""CHARSET_UNESCAPE: what is decoded, and what is left alone."""

import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from scrapy_charset import clean_text
from scrapy_charset.text.unescape import unescape

from .crawling import Spider, crawl, scrapy_command


@pytest.mark.parametrize(
    ("escaped", "plain"),
    [
        ("Black &amp; Decker", "Black & Decker"),
        ("baker&amp;#8217;s &amp;amp;amp; co", "baker’s & co"),
        ("caf\\u00e9 \\u0026amp; th\\u00E9", "café & thé"),
        ("it&#146;s &#x20AC;5", "it’s €5"),
        ("&#55357;&#56832; \\ud83d\\ude00 &#128512;", "😀 😀 😀"),
        ("&quot;Hello&quot;", '"Hello"'),
        ('"Black &amp; Decker"', '"Black & Decker"'),
        ("[New] 5 &lt; 6 &gt; 4, I &lt;3 it", "[New] 5 < 6 > 4, I <3 it"),
        ("Ann &lt;ann@example.com&gt;", "Ann <ann@example.com>"),
        ("AC/DC &amp; R&amp;B/Soul, AT&T &notit; &copy", "AC/DC & R&B/Soul, AT&T &notit; &copy"),
        ("A &amp; B at http://a.example/?a&amp;b", "A & B at http://a.example/?a&amp;b"),
        ('Caf\\u00e9\\nOpen \\"now\\"', 'Café\\nOpen \\"now\\"'),
        ("\\u0427\\u0430\\u0439 1/2", "Чай 1/2"),
        ("Black &amp; Decker A/C 2.0L", "Black & Decker A/C 2.0L"),
        ("See http://a.example.&#10;It&#39;s new", "See http://a.example.\nIt's new"),
        ("At www.a.example?b&amp;amp;c&amp;nbsp;now", "At www.a.example?b&amp;amp;c\xa0now"),
    ],
)
def test_what_is_decoded(escaped, plain):
    assert unescape(escaped) == unescape(plain) == plain


@pytest.mark.parametrize(
    "text",
    [
        *("AT&T", "AT&T; P&G;", "?a=1&copy=2", "?a=1&amp;b=2", "a=1&copy=2;b=3", "&#;"),
        *("https://example.com/?a=1&amp;b=2", "/files/Tom &amp; Jerry.pdf", "list?a=1&reg;"),
        *("C:\\u00e9", "c:\\users\\u1234", "\\\\server\\ubeef", "docs\\u2024\\new", ".\\uface"),
        *("Saved in C:\\u2020", "%TEMP%\\u1234", "D:\\Tom &amp; Jerry", "\\\\u00e9"),
        *("<p>A &amp; B</p>", "A &amp; B<br/>", 'A &amp; <a href="x', "<!-- a --> &amp;"),
        *("&lt;script&gt;go()&lt;/script&gt;", "&amp;lt;b&amp;gt;", "\\u003cb\\u003e"),
        *('{"a": "caf\\u00e9 &quot;"}', '["A &amp; B"]', '"caf\\u00e9"', 'f({"a": "\\u00e9'),
        *("{&quot;a&quot;: 1}", "&#0; &#27; \\u0000 \\ud83d &#xD800; &#9999999; &#xFFFF;"),
        *("&lt;script async&gt;", "&lt;img/src=a&gt;", "<video controls>A &amp; B"),
        "&" + "amp;" * 99,
    ],
)
def test_what_is_left_alone(text):
    assert unescape(text) == text


ESCAPED, PLAIN = "Caf&Atilde;&copy; &amp; th\\u00e9&nbsp;", "Café & thé"
FILLER = "and so on, " * 30


def test_it_runs_before_the_other_steps_and_only_when_asked():
    assert (clean_text(ESCAPED, unescape=True), clean_text(ESCAPED)) == (PLAIN, ESCAPED)


class Api(Spider):
    def parse(self, response):
        yield {
            "name": ESCAPED,
            "brand": "B &amp; D",
            "text": ["The&nbsp;", "quick", "&#32;fox.&nbsp;"],
            "long": f"{FILLER}A &amp; B",
            "url": "https://example.com/?a=1&amp;b=2",
        }


@pytest.mark.parametrize(
    ("settings", "meta", "name", "brand"),
    [
        ({}, None, ESCAPED, "B &amp; D"),
        ({"CHARSET_FIELD_STEPS": {"brand": {"unescape": True}}}, None, ESCAPED, "B & D"),
        ({"CHARSET_UNESCAPE": 1, "CHARSET_FIELD_STEPS": {"name": False}}, None, ESCAPED, "B & D"),
        ({"CHARSET_HOST_STEPS": {"127.0.0.1": {"unescape": True}}}, None, PLAIN, "B & D"),
        ({"CHARSET_UNESCAPE": True}, {"charset_steps": False}, ESCAPED, "B &amp; D"),
        ({"CHARSET_UNESCAPE": True, "CHARSET_AUDIT": True}, None, ESCAPED, "B &amp; D"),
    ],
)
def test_it_is_a_step_like_the_others(server, settings, meta, name, brand):
    (item,) = crawl(Api, settings, urls=[server.url], meta=meta).items
    assert (item["name"], item["brand"]) == (name, brand)


def test_a_crawl_records_it(server, tmp_path):
    settings = {"CHARSET_UNESCAPE": "True", "CHARSET_ORIGINALS_FIELD": "was"}
    settings["CHARSET_CHANGES_FILE"] = str(file := tmp_path / "changes")
    result = crawl(Api, settings, urls=[server.url])
    (item,), stats = result.items, result.charset_stats
    assert (item["text"], item["was"]) == (["The ", "quick", " fox."], {"name": ESCAPED})
    assert item["url"].endswith("&amp;b=2")
    assert stats["strings/unescaped"] == stats["changes/unescaped"] == 5

    lines = {line["field"]: line for line in map(json.loads, file.read_bytes().splitlines())}
    assert lines["name"]["kinds"] == ["unescaped", "repaired", "invisible", "trimmed"]
    assert (lines["long"]["before"][-9:], lines["long"]["after"][-5:]) == ("A &amp; B", "A & B")

    run = scrapy_command("charset", "report", file, "--json", "--html", "page", cwd=tmp_path)
    assert json.loads(run.stdout)["spiders"][0]["kinds"]["unescaped"] == 5
    assert "escapes are decoded" in (tmp_path / "page").read_text(encoding="utf-8")


def repair(folder, *arguments):
    run = scrapy_command("charset", "repair", *arguments, cwd=folder)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.jsonl", '{"a&amp;": ["&quot;B&quot; &amp; D"]}', '{"a&amp;": ["\\"B\\" & D"]}'),
        ("a.json", '[{"a": "{\\"b\\": \\"B &amp; D\\"}"}]', None),
        (
            "a.xml",
            "<a><b><c>B &amp;amp; D &amp;lt; 5</c></b></a>",
            "<a><b><c>B &amp; D &lt; 5</c></b></a>",
        ),
        ("a.csv", "a,b\nB&#44; D,&#61;A1\n", 'a,b\n"B, D",\'=A1\n'),
        ("a.txt", "INSERT INTO t VALUES ('baker&#39;s');\n", None),
    ],
)
@pytest.mark.parametrize("option", [["--unescape"], ["-s", "CHARSET_UNESCAPE=1"]])
def test_repairing_a_file(tmp_path, name, old, new, option):
    (tmp_path / name).write_bytes(old.encode())
    repair(tmp_path, name, "-o", f"new-{name}", *option)
    assert (tmp_path / f"new-{name}").read_bytes().decode() == (new or old)


def test_repairing_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "brand", " B &amp; D"
    book.save(tmp_path / "a.xlsx")
    repair(tmp_path, "a.xlsx", "-o", "b.xlsx", "--repair-only", "--unescape")
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["A2"].value == " B & D"


@pytest.mark.parametrize(
    ("option", "brand"), [(["--unescape"], "B & D"), (["-s", "CHARSET_UNESCAPE=1"], "B &amp; D")]
)
def test_a_database_is_unescaped_only_by_the_option(tmp_path, option, brand):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, brand TEXT);"
            "INSERT INTO t VALUES (1, 'B &amp; D')"
        )
        repair(tmp_path, "a.db", "--table", "t", "--apply", "--undo-file", "undo", *option)
        assert db.execute("SELECT brand FROM t").fetchall() == [(brand,)]
