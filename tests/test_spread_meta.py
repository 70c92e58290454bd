"""Callbacks that spread `response.meta` into an item, as advertools does."""

import pytest
import scrapy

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


def own_meta(response):
    return {
        k: v
        for k, v in response.meta.items()
        if not k.startswith(("download_", "depth", "_", "is_"))
    }


class Spreading(Spider):
    method = "GET"

    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, getattr(self, self.way), method=self.method)

    def twice(self, response):
        yield dict(page=page_name(response), charset="its own", **response.meta)

    def undeclared(self, response):
        return Row(page=page_name(response), **own_meta(response))

    async def unexpected(self, response):
        yield (lambda: {"page": page_name(response)})(**own_meta(response))

    def its_own_fault(self, response):
        yield (lambda: None)(charset="utf-8")

    def twice_without_us(self, response):
        yield dict(charset="utf-8", **response.cb_kwargs | {"charset": "koi8-r"})

    def then_reading(self, response):
        row = Row(**own_meta(response))
        yield response.follow(f"{response.url}?again", self.reading, cb_kwargs={"row": row})

    def reading(self, response, row):
        yield {"read": response.meta["charset"]["encoding"]}


@pytest.mark.parametrize(
    ("way", "settings"), [("twice", {}), ("undeclared", {}), ("unexpected", {}), ("twice", BY_HAND)]
)
def test_no_page_is_lost(server, way, settings):
    result = crawl(Spreading, settings, urls=server.serve(PAGES), way=way)
    assert sorted(item["page"] for item in result.items) == sorted(PAGES)
    assert {item["encoding_used"] for item in result.items} == {"windows-1251 (detected)"}
    assert result.log.count(WARNING) == 1
    assert len(server.received) < 2 * len(PAGES)


def test_other_callbacks_still_get_the_key(server):
    items = crawl(Spreading, urls=server.serve(PAGES), way="then_reading").items
    assert [item["read"] for item in items] == ["windows-1251"] * len(PAGES)


@pytest.mark.parametrize(
    ("way", "method", "sent"),
    [("its_own_fault", "GET", 1), ("twice_without_us", "GET", 2), ("twice", "POST", 1)],
)
def test_the_error_stands(server, way, method, sent):
    urls = server.serve(PAGES)[:1]
    result = crawl(Spreading, urls=urls, way=way, method=method, errors=True)
    assert (len(server.received), result.stats["spider_exceptions/TypeError"]) == (sent, 1)
