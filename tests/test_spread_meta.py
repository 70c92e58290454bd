"""Callbacks that spread `response.meta` into an item."""

import pytest
import scrapy

from scrapy_charset import CharsetMiddleware, CharsetPipeline

from .crawling import Spider, crawl, page_name
from .samples import RUSSIAN, html, labelled
from .server import Reply

ADVICE = "set CHARSET_META = False"
PAGES = {str(n): Reply(html(RUSSIAN).encode("cp1251"), labelled("utf-8")) for n in range(4)}
BY_HAND = {
    "ADDONS": {},
    "DOWNLOADER_MIDDLEWARES": {CharsetMiddleware: 585},
    "ITEM_PIPELINES": {CharsetPipeline: 0},
}
WAYS = [("twice", {}), ("awaited", {}), ("undeclared", {}), ("twice", BY_HAND)]


class Row(scrapy.Item):
    page = scrapy.Field()


class Spreading(Spider):
    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, getattr(self, self.way))

    def twice(self, response):
        yield dict(page=page_name(response), charset="its own", **response.meta)

    async def awaited(self, response):
        return list(self.twice(response))

    def undeclared(self, response):
        scrapys = ("download_", "depth", "_", "is_")
        own = {key: value for key, value in response.meta.items() if not key.startswith(scrapys)}
        return Row(page=page_name(response), **own)

    def unrelated(self, response):
        return Row(charset_name="its own")

    def mistaken(self, response):
        return Row(charset="its own")


@pytest.mark.parametrize(("way", "settings"), WAYS)
def test_the_setting_adds_no_key(server, way, settings):
    settings = {**settings, "CHARSET_META": False}
    result = crawl(Spreading, settings, urls=server.serve(PAGES), way=way)
    assert [item["encoding_used"] for item in result.items] == ["windows-1251 (detected)"] * 4


@pytest.mark.parametrize(("way", "settings"), WAYS)
def test_the_error_stands_and_the_setting_is_named_once(server, way, settings):
    result = crawl(Spreading, settings, urls=server.serve(PAGES), way=way, errors=True)
    assert (result.log.count("Spider error processing"), result.log.count(ADVICE)) == (4, 1)


@pytest.mark.parametrize(("way", "adds_key"), [("unrelated", True), ("mistaken", False)])
def test_no_advice_where_the_setting_cannot_help(server, way, adds_key):
    urls = server.serve(PAGES)
    result = crawl(Spreading, {"CHARSET_META": adds_key}, urls=urls, way=way, errors=True)
    assert (result.log.count("Spider error processing"), result.log.count(ADVICE)) == (4, 0)
