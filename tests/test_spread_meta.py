"""Callbacks that spread `response.meta` into an item."""

import pydantic
import pytest
import scrapy
from sqlalchemy import orm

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
WAYS = [(way, {}) for way in ("twice", "awaited", "undeclared", "strict", "mapped")]
WAYS.append(("twice", BY_HAND))


class Row(scrapy.Item):
    page = scrapy.Field()


class Strict(pydantic.BaseModel, extra="forbid"):
    page: str


class Base(orm.DeclarativeBase):
    pass


class Record(Base):
    __tablename__ = "record"
    page: orm.Mapped[str] = orm.mapped_column(primary_key=True)


def own_meta(response):
    scrapys = ("download_", "depth", "_", "is_")
    return {key: value for key, value in response.meta.items() if not key.startswith(scrapys)}


class Spreading(Spider):
    def requests(self):
        for url in self.urls:
            yield scrapy.Request(url, getattr(self, self.way))

    def twice(self, response):
        yield dict(page=page_name(response), charset="its own", **response.meta)

    async def awaited(self, response):
        return list(self.twice(response))

    def undeclared(self, response):
        return Row(page=page_name(response), **own_meta(response))

    def strict(self, response):
        return {"page": Strict(page=page_name(response), **own_meta(response)).page}

    def mapped(self, response):
        return {"page": Record(page=page_name(response), **own_meta(response)).page}

    def again(self, response):
        yield {}
        if not response.meta.get("dont_redecode"):
            response.meta["dont_redecode"] = response.request.dont_filter = True
            yield response.request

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


def test_a_request_that_is_sent_again_keeps_no_label(server):
    urls = server.serve({"0": PAGES["0"]})
    items = crawl(Spreading, {"CHARSET_META": False}, urls=urls, way="again").items
    labels = [item["encoding_used"] for item in items]
    assert labels == ["windows-1251 (detected)", "utf-8 (unchecked)"]
