"""Callbacks that spread `response.meta` into an item, as advertools does."""

import pytest
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from scrapy_charset import CharsetMiddleware, CharsetPipeline

from .crawling import Spider, crawl, page_name
from .samples import RUSSIAN, html, labelled
from .server import Reply

WARNING = "no longer gets it"
PAGES = {str(n): Reply(html(RUSSIAN).encode("cp1251"), labelled("utf-8")) for n in range(40)}
BY_HAND = {
    "ADDONS": {},
    "DOWNLOADER_MIDDLEWARES": {CharsetMiddleware: 585},
    "ITEM_PIPELINES": {CharsetPipeline: 0},
}


class Row(scrapy.Item):
    page = scrapy.Field()


class Spreading(Spider):
    method = "GET"

    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, getattr(self, self.way), method=self.method)

    def twice(self, response):
        yield dict(page=page_name(response), charset="its own", **response.meta)

    async def awaited(self, response):
        return list(self.twice(response))

    def undeclared(self, response):
        scrapys = ("download_", "depth", "_", "is_")
        own = {key: value for key, value in response.meta.items() if not key.startswith(scrapys)}
        return Row(page=page_name(response), **own)

    def merging(self, response):
        self.first = getattr(self, "first", dict(response.meta))
        response.meta.update(self.first)
        return self.twice(response)


@pytest.mark.parametrize(("way", "settings"), [("twice", {}), ("awaited", {}), ("twice", BY_HAND)])
def test_no_page_is_lost(server, way, settings):
    result = crawl(Spreading, settings, urls=server.serve(PAGES), way=way)
    assert sorted(item["page"] for item in result.items) == sorted(PAGES)
    assert {item["encoding_used"] for item in result.items} == {"windows-1251 (detected)"}
    assert result.log.count(WARNING) == 1


class Paging(Spider):
    def requests(self):
        yield scrapy.Request(self.urls.pop())

    def parse(self, response):
        yield dict(charset="its own", **response.meta)
        if self.urls:
            yield from self.requests()


def test_later_pages_are_asked_for_once(server):
    result = crawl(Paging, urls=server.serve(dict(list(PAGES.items())[:4])))
    assert (len(result.items), server.paths) == (4, ["/3", "/3", "/2", "/1", "/0"])


def test_the_setting_adds_no_key(server):
    result = crawl(Spreading, {"CHARSET_META": False}, urls=server.serve(PAGES), way="undeclared")
    assert [item["encoding_used"] for item in result.items] == ["windows-1251 (detected)"] * 40


@pytest.mark.parametrize(
    ("way", "method", "sent"),
    [("undeclared", "GET", 1), ("merging", "GET", 2), ("twice", "POST", 1)],
)
def test_the_error_stands(server, way, method, sent):
    urls = server.serve(PAGES)[:1]
    result = crawl(Spreading, urls=urls, way=way, method=method, errors=True)
    assert (len(server.received), result.log.count("Spider error processing")) == (sent, 1)


class Ruled(Spider, CrawlSpider):
    rules = (
        Rule(LinkExtractor("/spread"), "spreading", follow=True),
        Rule(LinkExtractor("/read"), "reading"),
    )

    def spreading(self, response):
        yield {"seen": dict(charset="its own", **response.meta)["charset"]}

    def reading(self, response):
        yield {"seen": response.meta["charset"]["encoding"]}


def test_other_callbacks_still_get_the_key(server):
    bodies = {"start": b'<a href="spread">', "spread": b'<a href="read">', "read": b"end"}
    urls = server.serve({name: Reply(body, labelled("utf-8")) for name, body in bodies.items()})
    assert [item["seen"] for item in crawl(Ruled, urls=urls[:1]).items] == ["its own", "utf-8"]
