"""The commands, run as a user runs them."""

import gzip
import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from .crawling import scrapy_command
from .samples import PNG, RUSSIAN, html, labelled
from .server import Reply

DIRTY = '{"name": "CafÃ©", "price": "5\xa0€"}\n\n{"name": "Caf\ufffd"}\n{broken\n{"name": "ok"}\n'
CLEAN = DIRTY.replace("CafÃ©", "Café").replace("\xa0", " ")


@pytest.fixture
def charset(tmp_path):
    (tmp_path / "items.jsonl").write_bytes(DIRTY.encode())
    return lambda *arguments, stdin=b"": scrapy_command(
        "charset", *arguments, cwd=tmp_path, stdin=stdin
    )


@pytest.mark.parametrize("action", ["inspect", "scan", "repair", "undo", "report", "compare"])
def test_help_has_an_example(charset, action):
    text = charset(action, "--help").stdout.decode()
    assert f"\n  scrapy charset {action} " in text
    assert "--json" in text


def test_inspect_a_url_with_the_projects_settings(charset, server, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    (tmp_path / "settings.py").write_text(
        'ADDONS = {"scrapy_charset.Addon": 100}\nCOOKIES_ENABLED = False\nROBOTSTXT_OBEY = True\n'
        'FEEDS = {"items.jsonl": {"format": "jsonl", "overwrite": True}}\n'
        'LOG_FILE = "crawl.log"\nCHARSET_REPORT_FILE = "report.jsonl"\n'
    )
    (url,) = server.serve(
        {"page": Reply(html(RUSSIAN, "koi8-r").encode("koi8-r"), labelled("utf-8"))}
    )
    result = json.loads(charset("inspect", url, "--json").stdout)
    assert result["labels"] == {"bom": None, "header": "utf-8", "meta": "koi8-r"}
    assert result["encoding_used"] == "koi8-r (meta override)"
    lost, *_, won = result["candidates"]
    assert "not UTF-8" in lost["reason"]
    assert "Новый чайник" in won["snippet"]
    assert "\ufffd" in lost["snippet"] == result["stock"]["snippet"]
    assert server.paths == ["/robots.txt", "/page"]
    assert (tmp_path / "items.jsonl").read_bytes() == DIRTY.encode()
    assert not {"crawl.log", "report.jsonl"} & set(os.listdir(tmp_path))


def test_inspect_a_file(charset, tmp_path):
    (tmp_path / "page.html").write_bytes(html("\x1b[2J Cafetière").encode())
    text = charset("inspect", "page.html", "--content-type", labelled("latin1")).stdout.decode()
    assert re.search(
        r"windows-1252 \(header\) lost by [\d.]+ nats: the bytes are valid UTF-8", text
    )
    assert "Verdict: utf-8 (detected)" in text
    assert "CafetiÃ¨re" in text.partition("Stock Scrapy")[2]
    assert "\x1b" not in text


def test_scan(charset):
    run = charset("scan", "--json", "items.jsonl")
    (result,) = json.loads(run.stdout)["files"]
    assert run.returncode == 1
    counts = {
        name: (found["mojibake"], found["replacement_chars"], found["invisible"])
        for name, found in result["fields"].items()
    }
    assert counts == {"name": (1, 1, 0), "price": (0, 0, 1)}
    assert result["fields"]["name"]["examples"][1] == {
        "signal": "replacement_chars",
        "row": 2,
        "line": 3,
        "text": "Caf\ufffd",
    }
    assert [result[k] for k in ("repairable_rows", "rescrape_rows", "malformed_lines")] == [
        [1],
        [2],
        [4],
    ]
    assert b"line 4: not valid JSON" in run.stderr


def test_scan_exit_codes(charset, tmp_path):
    assert charset("scan", "-", stdin=gzip.compress(b"a,b\n1,2\n")).returncode == 0
    run = charset("scan", "missing.csv", "items.jsonl")
    assert run.returncode == 2
    assert b"cannot read missing.csv" in run.stderr
    assert b"need scraping again (1): 2" in run.stdout


@pytest.mark.parametrize("action", ["scan", "repair"])
def test_controls_never_reach_the_terminal(charset, action):
    row = json.dumps({"\x1b[2J": "a\x1b[31m\x9b\u202eb"}).encode()
    text = charset(action, "-", stdin=row).stdout.decode()
    assert "\\x1b[2J" in text
    assert text.replace("\n", "").isprintable()


def test_repair(charset, tmp_path):
    preview = charset("repair", "items.jsonl").stdout.decode()
    assert 'before  "CafÃ©"\n  after   "Café"' in preview
    assert os.listdir(tmp_path) == ["items.jsonl"]
    result = json.loads(charset("repair", "items.jsonl", "-o", "out.jsonl.gz", "--json").stdout)
    assert (result["changed_rows"], result["changed_values"]) == (1, 2)
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode() == CLEAN


@pytest.mark.parametrize(
    "options",
    [["--repair-only"], ["-s", "CHARSET_SKIP_FIELDS=price"], ["-s", "CHARSET_STRIP_INVISIBLE=0"]],
)
def test_repair_options(charset, options):
    run = charset("repair", "-", "-o", "-", *options, stdin=DIRTY.encode())
    assert run.stdout.decode() == DIRTY.replace("CafÃ©", "Café")


def test_repair_writes_utf8_and_keeps_a_bom(charset):
    run = charset("repair", "-", "-o", "-", stdin="a\tb\r\n1\tCafÃ©\r\n".encode("utf-16"))
    assert run.stdout == "a\tb\r\n1\tCafé\r\n".encode("utf-8-sig")


def test_input_is_never_overwritten(charset, tmp_path):
    os.link(tmp_path / "items.jsonl", tmp_path / "link.jsonl")
    run = charset("repair", "items.jsonl", "-o", "link.jsonl")
    assert (run.returncode, b"never overwritten" in run.stderr) == (2, True)
    assert (tmp_path / "items.jsonl").read_bytes() == DIRTY.encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [(PNG, b"not a text file"), (gzip.compress(b"a,b\n" * 900_000)[:-30], b"cut short")],
    ids=["binary", "gzip"],
)
def test_failure_leaves_no_output(charset, tmp_path, data, cause):
    run = charset("repair", "-", "-o", "out.csv", stdin=data)
    assert (run.returncode, cause in run.stderr) == (2, True)
    assert os.listdir(tmp_path) == ["items.jsonl"]


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_interruption_leaves_no_output(tmp_path):
    command = [sys.executable, "-m", "scrapy", "charset", "repair", "-", "-o", "out.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        process.stdin.write(b'{"a": "b"}\n' * 250_000)
        process.stdin.flush()
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        process.stdin.close()
        assert process.wait(60) == 130
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_bar_on_a_terminal(charset, tmp_path):
    import fcntl
    import struct
    import termios

    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    command = [sys.executable, "-m", "scrapy", "charset", "scan", "items.jsonl"]
    subprocess.run(command, cwd=tmp_path, stderr=theirs, stdout=subprocess.DEVNULL, check=False)
    assert b"%|" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_inspect_a_string(charset):
    result = json.loads(charset("inspect", "--text", "Un ×àéíèê", "--json").stdout)
    assert result["repairs"] == [
        {
            "start": 3,
            "end": 9,
            "before": "×àéíèê",
            "after": "Чайник",
            "explanation": "windows-1251 read as windows-1252",
        }
    ]


def test_stated_encoding_bom_and_every_change(charset, tmp_path):
    table = ("name\n" + "ËÉÎÝ\n" * 30 + "Café\n").encode()
    run = charset("repair", "-", "--from", "gbk", "--changes", "changes.jsonl", stdin=table)
    assert b"Would change 30 values" in run.stdout
    (group,) = json.loads(charset("report", "changes.jsonl", "--json").stdout)["groups"]
    assert (group["verdict"], group["kinds"]) == ("fixes text", {"repaired": 30})
    legacy = "a,b\n1,Größe\n".encode("cp1252")
    assert b"add --bom" in charset("repair", "-", "-o", "out.csv", stdin=legacy).stdout
    run = charset("repair", "-", "-o", "-", "--bom", stdin=legacy)
    assert run.stdout == "a,b\n1,Größe\n".encode("utf-8-sig")


def test_the_summary_says_what_was_not_read(charset):
    assert b"NOT READ: 1 " in charset("repair", "items.jsonl", "-o", "out.jsonl").stdout
