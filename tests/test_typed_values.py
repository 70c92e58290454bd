"""Strings and containers of other libraries' types, which later pipelines use as such."""

import collections
from urllib.parse import urlsplit

import bs4
import lxml.html
import pytest
from markupsafe import Markup, escape

from .crawling import Spider, crawl
from .samples import labelled
from .server import Reply, Server

LINK = "http://example.com/a?q=5\u00a0kg"


def refuse(*arguments):
    raise TypeError("read-only")


class FrozenList(list):
    clear = extend = refuse


class FrozenSet(set):
    clear = update = refuse


class FrozenDeque(collections.deque):
    def __copy__(self):
        return self


class Spelt(str):
    def __init__(self, text):
        self.source = text

    def __str__(self):
        return self.source


class Lazy:
    """Passes for a string, as Django's lazy objects do."""

    __class__ = str


class Typed(Spider):
    def parse(self, response):
        self.queue = FrozenDeque([" a "])
        yield {
            "soup": bs4.BeautifulSoup(response.text, "lxml").b.string,
            "lxml": lxml.html.fromstring(response.text).xpath("//b/text()")[0],
            "markup": Markup(response.css("b").get()),
            "wide": Markup("＜script＞"),
            "link": urlsplit(LINK),
            "frozen": [FrozenList([" a "]), FrozenSet([" a "]), self.queue],
            "spiders": lambda: self.queue,
            "lazy": Lazy(),
            "spelt": Spelt("CafÃ©"),
        }


class Using:
    def process_item(self, item, spider=None):
        return {
            "soup": [item["soup"].get_text(), item["soup"].parent.name],
            "lxml": item["lxml"],
            "spelt": str(item["spelt"]),
            "shown": [str(escape(item[name])) for name in ("markup", "wide")],
            "link": item["link"].geturl(),
            "frozen": [(type(value).__name__, *value) for value in item["frozen"]],
            "spiders": [*item["spiders"]()],
        }


@pytest.fixture(scope="module")
def item():
    with Server() as server:
        urls = server.serve(
            {"page": Reply("<b>CafÃ©\u00a0&amp; thé</b>".encode(), labelled("utf-8"))}
        )
        settings = {"ITEM_PIPELINES": {Using: 300}, "CHARSET_NORMALIZATION": "NFKC"}
        (item,) = crawl(Typed, settings, urls=urls).items
    return item


def test_a_string_keeps_its_place_in_the_soup(item):
    assert item["soup"] == ["Café & thé", "b"]


def test_a_string_of_a_compiled_type_is_cleaned(item):
    assert item["lxml"] == "Café & thé"


def test_no_second_spelling_of_the_old_text_is_left(item):
    assert item["spelt"] == "Café"


def test_markup_stays_markup_and_text_stays_text(item):
    assert item["shown"] == ["<b>Café &amp; thé</b>", "&lt;script&gt;"]


def test_the_parts_of_a_url_are_an_address(item):
    assert item["link"] == LINK


def test_a_read_only_container_is_copied(item):
    assert item["frozen"] == [("FrozenList", "a"), ("FrozenSet", "a"), ("FrozenDeque", "a")]
    assert item["spiders"] == [" a "]
