import gzip
import json
import tracemalloc

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.statscollectors import MemoryStatsCollector

from scrapy_charset import CharsetMiddleware
from scrapy_charset.recording.pages import MOST_WARNINGS

from . import crawling
from .crawling import crawl
from .samples import FRENCH, PNG, RUSSIAN, html, labelled, misread
from .server import Reply

UTF8 = labelled("utf-8")
REPLIES = {
    "honest": Reply((misread(FRENCH) + "\u200b").encode(), UTF8),
    "override": Reply(html(RUSSIAN, "koi8-r").encode("koi8-r"), UTF8),
    "again": Reply(html(RUSSIAN, "koi8-r").encode("koi8-r"), UTF8),
    "mixed": Reply(FRENCH.encode() + b" Soci\xe9t\xe9", UTF8),
    "cut": Reply(RUSSIAN.encode()[:-2], UTF8),
    "binary": Reply(PNG, "text/html"),
    "zipped": Reply(gzip.compress(b"text"), UTF8),
    "dos": Reply(b"Gr\x94\xe1e", labelled("cp850")),
    "escape": Reply(b"text", labelled("\x1b[2J")),
}


class Texts(crawling.Spider):
    def parse(self, response):
        if not response.url.endswith("binary"):
            yield {"text": response.text}


def test_stats_log_and_report(server, tmp_path):
    report = tmp_path / "report.jsonl"
    report.write_text('{"cut short by a killed job')
    result = crawl(Texts, {"CHARSET_REPORT_FILE": str(report)}, urls=server.serve(REPLIES))
    assert result.charset_stats == {
        "source/header": 5,
        "source/meta": 2,
        "source/detected": 1,
        "source/fallback": 1,
        "encoding/utf-8": 6,
        "encoding/koi8-r": 2,
        "encoding/other": 1,
        "overrides": 3,
        "mixed": 1,
        "fallbacks": 1,
        "truncated": 1,
        "binary": 1,
        "gunzipped": 1,
        "replacement_chars": 2,
        "strings/repaired": 1,
        "strings/replacement_chars": 1,
        "invisible_removed": 1,
        "items/checked": 8,
        "items/troubled": 1,
    }
    assert result.log.count("DEBUG: Read ") == len(REPLIES)
    assert result.log.count("WARNING: Text was lost") == 1
    assert "\x1b" not in result.log
    worst = result.log.partition("really was")[2].splitlines()[1]
    assert worst.split()[:9] == [
        "127.0.0.1",
        "header",
        "utf-8,",
        "meta",
        "koi8-r",
        "koi8-r",
        "(meta",
        "override)",
        "2",
    ]
    lines = {line["url"]: line for line in map(json.loads, report.read_text().splitlines()[1:])}
    assert len(lines) == len(REPLIES)
    assert lines[server.url + "/override"] == {
        "version": 1,
        "spider": "test",
        "url": server.url + "/override",
        "confidence": 0.99,
        "labels": {"bom": None, "header": "utf-8", "meta": "koi8-r"},
        "encoding": "koi8-r",
        "source": "meta",
        "encoding_used": "koi8-r (meta override)",
        "problems": ["wrong-header"],
    }


def test_silent_when_all_is_well(server):
    result = crawl(Texts, {"LOG_LEVEL": "INFO"}, urls=server.serve({"a": REPLIES["honest"]}))
    assert "[scrapy_charset" not in result.log


def test_many_hosts_and_labels_grow_nothing(caplog):
    crawler = Crawler(Spider)
    crawler.stats = MemoryStatsCollector(crawler)
    middleware = CharsetMiddleware.from_crawler(crawler)

    def visit(hosts):
        for host in hosts:
            url, headers = f"http://host{host}.test/", {"Content-Type": labelled(f"x{host % 300}")}
            response = HtmlResponse(url, body="да да".encode()[:-1], headers=headers)
            middleware.process_response(Request(url), response)
        return tracemalloc.get_traced_memory()[0], set(crawler.stats.get_stats())

    tracemalloc.start()
    try:
        before, keys = visit(range(3000))
        after, later_keys = visit(range(3000, 6000))
    finally:
        tracemalloc.stop()
    assert later_keys == keys
    assert after - before < 150_000
    assert len(caplog.records) == MOST_WARNINGS
