"""`scrapy charset report`. `separate/check_browser.py` opens its page."""

import gzip
import json

from .crawling import ROOT, scrapy_command

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[2J"


def change(spider, url, *kinds, **rest):
    line = {"version": 1, "spider": spider, "url": url, "field": "name", "kinds": kinds}
    return {**line, "before": "CafÃ©\u200b", "after": "Café", "explanation": "why", **rest}


LINES = [
    change("tidy", "http://a.example/1", "trimmed"),
    change("tidy", None, omitted=[{"host": "a.example", "kinds": ["trimmed"], "count": 9}]),
    change("shop", "http://a.example/2", "invisible"),
    change("shop", "http://b.example/", "repaired", "invisible"),
    change("clever", "https://c.example/", workaround=True),
    change(HOSTILE, "javascript:alert(1)", "lost", before=HOSTILE, after=HOSTILE, field=HOSTILE),
]


def write(path, lines=LINES):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_verdicts_worst_first(tmp_path):
    write(tmp_path / "a.jsonl")
    bad = b'{"cut\n[]\n{"version": 1, "kinds": 3}\n' + json.dumps(LINES[0]).encode()
    (tmp_path / "b.gz").write_bytes(gzip.compress(bad))
    (tmp_path / "quiet.jsonl").touch()
    files = ["a.jsonl", "b.gz", "quiet.jsonl", ROOT / "tests/golden/v1/report.jsonl"]
    run = scrapy_command("charset", "report", *files, "--json", cwd=tmp_path)
    result = json.loads(run.stdout)
    assert [(g["verdict"], g["spider"], g["host"], g["kinds"]) for g in result["groups"]] == [
        ("look first", "clever", "c.example", {"workaround": 1}),
        ("look first", HOSTILE, "(no URL)", {"lost": 1}),
        ("fixes text", "(unnamed)", "127.0.0.1", {"mislabelled": 1}),
        ("fixes text", "shop", "b.example", {"repaired": 1, "invisible": 1}),
        ("safe: only cleaning", "tidy", "a.example", {"trimmed": 11}),
        ("safe: only cleaning", "shop", "a.example", {"invisible": 1}),
        ("nothing changes", "quiet.jsonl", "(no URL)", {}),
    ]
    assert [(line["file"], line["line"]) for line in result["malformed_lines"]] == [
        ("b.gz", number) for number in (1, 2, 3)
    ]
    assert b"b.gz, line 2: not a JSON object" in run.stderr
    text = scrapy_command("charset", "report", *files, cwd=tmp_path).stdout.decode()
    assert 'before  "CafÃ©\\u200b"' in text
    assert text.replace("\n", "").isprintable()
