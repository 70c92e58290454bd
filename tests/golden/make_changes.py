"""`python -m tests.golden.make_changes FOLDER` stores an audit's file, and the report on it."""

import sys
from importlib import import_module
from pathlib import Path

from ..crawling import Spider, crawl, page_name, scrapy_command
from ..samples import FRENCH, RUSSIAN, html, labelled, misread
from ..server import Reply, Server


class Mending(Spider):
    name = "mending"

    def parse(self, response):
        yield {"name": response.css("p::text").get().encode("cp1252").decode(errors="ignore")}


class Garbled(Spider):
    name = "garbled"

    def parse(self, response):
        yield {"page": page_name(response), "offers": [{"name": " CafÃ©\u200b"}]}
        yield {
            "long": misread(" ".join([FRENCH] * 5)),
            "legacy": RUSSIAN.encode("cp1251").decode("cp1252"),
        }


class Lossy(Spider):
    name = "lossy"

    def parse(self, response):
        yield {"a": "Caf\ufffd", "b": "???? ???"}


class Padded(Spider):
    name = "padded"

    def parse(self, response):
        yield from ({"name": " the\u0301 "} for _ in range(9))


def main(folder):
    path = folder / "changes.jsonl"
    settings = {"CHARSET_AUDIT": True, "CHARSET_CHANGES_FILE": path, "CHARSET_CHANGES_LIMIT": 11}
    replies = {
        "mislabelled": Reply(html(FRENCH).encode(), labelled("latin1")),
        "honest": Reply(html(FRENCH).encode(), labelled("utf-8")),
    }
    with Server() as server:
        mislabelled, honest = server.serve(replies)
        for spider in (Mending, Garbled, Lossy, Padded):
            crawl(spider, settings, urls=[mislabelled if spider in (Mending, Garbled) else honest])
    report = scrapy_command("charset", "report", path.name, "--json", cwd=folder)
    (folder / "changes-report.json").write_bytes(report.stdout)


if __name__ == "__main__":
    # Under its own name, so that the crawl's process can import the spider.
    import_module("tests.golden.make_changes").main(Path(sys.argv[1]).resolve())
