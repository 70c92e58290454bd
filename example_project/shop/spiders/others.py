"""Spiders for `scrapy charset compare` to tell apart."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import Response

from shop.spiders.base import StorefrontSpider


class NamesSpider(StorefrontSpider):
    name = "names"
    first_page = "honest-utf8"

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, str]]:
        yield {"name": response.css("h1::text").get("")}


class MembersSpider(NamesSpider):
    name = "members"
    first_page = "members"  # which it may not see


class SaleSpider(StorefrontSpider):
    name = "sale"
    first_page = "sale"

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, str]]:
        # Skips "Â£". Once the page is read correctly, it skips "£" and the first digit.
        yield {"price": response.css(".price::text").get("")[2:]}
