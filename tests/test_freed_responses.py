"""From 2.20, Scrapy pauses a crawl while 5 MB of responses are alive. So we must keep none."""

import gc
import gzip
import weakref
from dataclasses import dataclass

import pytest
import scrapy
from scrapy.exceptions import DropItem, IgnoreRequest, NotConfigured

from scrapy_charset import CharsetPipeline, signals

from .crawling import SINCE_2_20, Spider, crawl
from .samples import FRENCH, RUSSIAN, html, labelled
from .server import Reply

pytestmark = SINCE_2_20

UTF8 = labelled("utf-8")
REPLIES = {
    "honest": Reply(html(FRENCH).encode(), UTF8),
    "mislabelled": Reply(html(RUSSIAN).encode("koi8-r"), UTF8),
    "mixed": Reply(html(FRENCH).encode() + FRENCH.encode("cp1252"), UTF8),
    "zipped": Reply(gzip.compress(html(FRENCH).encode()), UTF8),
    "wide": Reply(html(FRENCH).encode("utf-16"), None),
    "garbled": Reply(html(FRENCH.encode().decode("latin-1")).encode(), UTF8),
    "cut": Reply(html(RUSSIAN).encode() + b"\xd0", UTF8),
}


@dataclass
class Archived:
    name: str
    response: object


class Stubborn(list):
    def clear(self):
        raise RuntimeError("read-only")


class Archiving(Spider):
    """Its items hold their responses, as they do for a pipeline that stores pages."""

    ignores_pages = drops_items = faulty = collects = False

    def requests(self):
        gc.disable()  # a cycle counts too, since Scrapy waits seconds before it collects
        self.seen = []
        self.crawler.signals.connect(self.note, scrapy.signals.response_downloaded)
        self.crawler.signals.connect(self.note, scrapy.signals.response_received)
        self.crawler.signals.connect(self.count, scrapy.signals.spider_idle)
        if self.ignores_pages:
            self.crawler.signals.connect(self.ignore_page, signals.page_troubled)
        if self.drops_items:
            self.crawler.signals.connect(self.drop_item, signals.item_troubled)
        return super().requests()

    def note(self, response):
        self.seen.append(weakref.ref(response))

    def count(self):
        if self.collects:  # Scrapy itself leaves a dropped item's response in a cycle
            gc.collect()
        alive = [response.url for ref in self.seen if (response := ref())]
        self.crawler.stats.set_value("responses", {"seen": len(self.seen), "alive": alive})

    def ignore_page(self):
        raise IgnoreRequest

    def drop_item(self):
        raise DropItem("troubled")

    def parse(self, response):
        yield {"name": getattr(response, "text", ""), "response": response}
        yield Archived("CafÃ© crÃ¨me \ufffd", response)
        if self.faulty:
            yield {"names": Stubborn([" a "]), "response": response}


class Swapping:
    def process_item(self, item, spider=None):
        return {"stored": True}


class Dropping:
    def process_item(self, item, spider=None):
        raise DropItem("seen before")


class Choosy(CharsetPipeline):
    def process_item(self, item, spider=None):
        return super().process_item(item) if isinstance(item, dict) else item


class Off(CharsetPipeline):
    @classmethod
    def from_crawler(cls, crawler):
        raise NotConfigured


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ({}, {}),
        ({"CHARSET_AUDIT": True, "CHARSET_REPORT_FILE": "pages"}, {}),
        ({"CHARSET_REPAIR_PAGES": True, "CHARSET_CHANGES_FILE": "changes"}, {}),
        ({"CHARSET_ORIGINALS_FIELD": "originals"}, {}),
        ({"ITEM_PIPELINES": {Swapping: 1, CharsetPipeline: 2}}, {}),
        ({"ITEM_PIPELINES": {Dropping: 1, CharsetPipeline: 2}}, {"collects": True}),
        ({"ITEM_PIPELINES": {Choosy: 1, Swapping: 2}}, {}),
        ({"ITEM_PIPELINES": {Off: 1, Swapping: 2}}, {}),
        ({}, {"ignores_pages": True}),
        ({}, {"drops_items": True}),
        ({}, {"faulty": True}),
    ],
    ids="plain audit pages originals swap drop subclass off ignored troubled fault".split(),  # noqa: SIM905
)
def test_no_response_outlives_its_items(server, settings, arguments):
    settings = {"ITEM_PIPELINES": {Swapping: 300}, **settings}
    urls = server.serve(REPLIES)
    result = crawl(Archiving, settings, urls=urls, errors="faulty" in arguments, **arguments)
    assert result.stats["responses"]["seen"] > len(REPLIES)
    assert result.stats["responses"]["alive"] == []
