"""`scrapy charset report`. `separate/check_browser.py` opens its page."""

import gzip
import json

import pytest

from scrapy_charset.recording.cutting import cut

from .crawling import ROOT, scrapy_command
from .samples import CHINESE, FRENCH, RUSSIAN, misread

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
        ("not checked", "quiet.jsonl", "(no URL)", {}),
        ("fixes text", "(unnamed)", "127.0.0.1", {"mislabelled": 1}),
        ("fixes text", "shop", "b.example", {"repaired": 1, "invisible": 1}),
        ("safe: only cleaning", "tidy", "a.example", {"trimmed": 11}),
        ("safe: only cleaning", "shop", "a.example", {"invisible": 1}),
    ]
    assert [(line["file"], line["line"]) for line in result["malformed_lines"]] == [
        ("b.gz", number) for number in (1, 2, 3)
    ]
    assert b"b.gz, line 2: not a JSON object" in run.stderr
    text = scrapy_command("charset", "report", *files, cwd=tmp_path).stdout.decode()
    assert 'before  "CafÃ©\\u200b"' in text
    assert text.replace("\n", "").isprintable()
    assert "safe" not in text
    assert "scrapy charset compare" in text


def crawled(spider, *changes, items=5, reason="finished"):
    closed = {"mode": "audit", "pages": 9, "items": items, "finish_reason": reason}
    return [change(spider, None, opened={}), *changes, change(spider, None, closed=closed)]


@pytest.fixture
def report(tmp_path):
    def run(lines, *options):
        write(tmp_path / "a.jsonl", lines)
        return scrapy_command("charset", "report", "a.jsonl", *options, cwd=tmp_path)

    return run


def test_what_was_not_checked_is_never_called_clean(report):
    lines = [
        *crawled("killed", change("killed", None, "trimmed"))[:-1],
        *crawled("risky", change("risky", None, "rewritten"))[:-1],
        *crawled("retried")[:-1],
        *crawled("retried", reason="shutdown"),
        *crawled("empty", change("empty", None, "decoded"), items=0),
    ]
    result = json.loads(report(lines, "--json").stdout)
    verdicts = [
        ("risky", "look first"),
        ("empty", "not checked"),
        ("killed", "not checked"),
        ("retried", "nothing changes"),
    ]
    for rows in (result["spiders"], result["groups"]):
        assert [(row["spider"], row["verdict"]) for row in rows] == verdicts
    early, unfinished = result["spiders"][-1]["notes"]
    assert ("shutdown" in early, "no closing line" in unfinished) == (True, True)
    assert result["notices"] == ["No closing line for a crawl of 3 spiders."]


def test_missing_cut_and_malformed_input_is_announced_first(report, tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(json.dumps(LINES[0]).encode())[:-12])
    (tmp_path / "items.jsonl").write_text('{"name": "tea"}\n')
    run = report(crawled("fine"), "gone.jsonl", "cut.gz", "items.jsonl")
    gone, damaged, malformed = run.stdout.decode().splitlines()[:3]
    assert gone.startswith("INCOMPLETE: cannot read gone.jsonl")
    assert damaged.startswith("INCOMPLETE: cut.gz: the gzip data is damaged")
    assert malformed == "INCOMPLETE: items.jsonl: 1 malformed line passed over."
    assert run.returncode == 2


def test_guesses_are_the_first_examples(report):
    why = ["utf-8 read as windows-1252"] * 39 + ["windows-1251 read as windows-1252"]
    lines = [change("shop", None, "repaired", explanation=text) for text in why]
    (group,) = json.loads(report(lines, "--json").stdout)["groups"]
    assert [example["guessed"] for example in group["examples"]] == [True, False, False]
    assert b"shop: fixes text (3 of 40 changes)" in report(lines).stdout


def test_listing(report):
    def listed(*options):
        changes = json.loads(report(LINES, "--list", "--json", *options).stdout)["changes"]
        return [line["url"] for line in changes]

    assert len(listed()) == len(LINES) - 1
    assert listed("--spider", "shop") == ["http://a.example/2", "http://b.example/"]
    assert listed("--spider", "shop", "--kind", "repaired") == ["http://b.example/"]
    assert listed("--kind", "workaround", "--kind", "decoded") == ["https://c.example/"]
    run = report(LINES, "--list")
    assert run.stdout.startswith(b"tidy [trimmed] name http://a.example/1: why\n  before  ")
    assert b"\x1b" not in run.stdout
    assert b"tidy: 9 changes did not fit" in run.stderr
    for options, message in [
        (["--kind", "lost"], b"--kind needs --list"),
        (["--list", "--kind", "odd"], b"invalid choice"),
        (["--list", "--spider", "shpo"], b"no line is about a spider named shpo"),
    ]:
        run = report(LINES, *options)
        assert (run.returncode, message in run.stderr) == (2, True)


def test_sides_that_look_alike_show_their_code_points(report):
    run = report([change("shop", None, "normalized", before=" the\u0301", after="thé")])
    assert b'before  " the\\u0301"\n    after   "th\\xe9"' in run.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(report, tmp_path, encoding):
    expected = report(LINES, "--json").stdout
    text = "".join(json.dumps(line, ensure_ascii=False) + "\r\n" for line in LINES)
    (tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    assert scrapy_command("charset", "report", "a.jsonl", "--json", cwd=tmp_path).stdout == expected


@pytest.mark.parametrize("sentence", [FRENCH + " ", RUSSIAN + " ", CHINESE])
def test_both_sides_are_cut_at_the_same_place(sentence):
    text = "x" * 1000 + sentence * 40
    before, after = cut(misread(text), text)
    assert before[0] == before[-1] == after[0] == after[-1] == "…"
    assert len(before) > 150
    assert abs(len(misread(after[1:-1])) - len(before[1:-1])) < 3  # within one character's bytes


def test_a_report_file_vouches_for_no_item(report):
    page = json.loads((ROOT / "tests/golden/v1/report.jsonl").read_text().splitlines()[0])
    (spider,) = json.loads(report([{**page, "problems": []}], "--json").stdout)["spiders"]
    assert spider["reason"] == "no difference in pages; a report file holds no items"
