from collections.abc import Iterator
from typing import Any

import scrapy
from scrapy.http import Response

from shop.items import Product
from shop.spiders.base import StorefrontSpider


class ShopSpider(StorefrontSpider):
    name = "shop"

    def parse(self, response: Response, **kwargs: Any) -> Iterator[scrapy.Request]:
        for link in response.css("a::attr(href)").getall():
            yield response.follow(link, self.parse_product)

    def parse_product(self, response: Response) -> Iterator[Product]:
        yield Product(
            sku=response.url.rpartition("/")[2],
            name=response.css("h1::text").get(""),
            price=response.css(".price::text").get(""),
        )
