"""Pins the private names in `compat.py`. `test_enabling.py` pins the spider middleware hook."""

import scrapy
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.statscollectors import MemoryStatsCollector

from scrapy_charset import compat


def response(body=b"\xe9", content_type="text/html; charset=koi8-r", **options):
    return HtmlResponse("data:,", body=body, headers={"Content-Type": content_type}, **options)


def test_explicit_and_labelled_encodings():
    assert compat.explicit_encoding(response()) is None
    assert compat.explicit_encoding(response(encoding="gbk")) == "gbk"
    assert compat.labelled_encoding(response(encoding="gbk")) == "koi8-r"
    assert compat.labelled_encoding(response(b"\xef\xbb\xbfa")) == "utf-8"
    assert compat.labelled_encoding(response(b"<meta charset=cp1251>", "text/html")) == "cp1251"


def test_setting_a_reading():
    page = response()
    assert compat.is_unread(page)
    compat.set_reading(page, "cp1252", "primed")
    assert not compat.is_unread(page)
    assert (page.encoding, page.text, page.replace().text) == ("cp1252", "primed", "é")


def test_item_values():
    class Product(scrapy.Item):
        name = scrapy.Field()

    item = Product(name="a")
    assert compat.item_values(item) == {"name": "a"}
    compat.set_item_values(item, {"name": "b"})
    assert item["name"] == "b"


def test_the_fast_counter_follows_the_stats_and_spares_no_collector_its_own_method():
    class Doubling(MemoryStatsCollector):
        def inc_value(self, key, count=1):
            super().inc_value(key, 2 * count)

    for cls, expected in [(MemoryStatsCollector, 6), (Doubling, 7)]:
        stats = cls(Crawler(scrapy.Spider))
        count = compat.fast_counter(stats)
        stats.set_stats({"pages": 5})
        count("pages", 1)
        assert stats.get_value("pages") == expected
        assert (count == stats.inc_value) == (cls is Doubling)


def test_w3lib_probe_matches_its_behaviour():
    text = response(b"\xad\xa2", "text/html; charset=euc-jp").text
    assert compat.w3lib_decodes_like_a_browser() == (text == "②")
