from collections.abc import Iterator
from typing import Any

import scrapy
from scrapy.http import Response

from shop.items import Product
from shop.storefront import start_storefront


class ShopSpider(scrapy.Spider):
    name = "shop"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.storefront = start_storefront()
        self.start_urls = [f"http://127.0.0.1:{self.storefront.server_port}/"]

    def parse(self, response: Response, **kwargs: Any) -> Iterator[scrapy.Request]:
        for link in response.css("a::attr(href)").getall():
            yield response.follow(link, self.parse_product)

    def parse_product(self, response: Response) -> Iterator[Product]:
        yield Product(
            sku=response.url.rpartition("/")[2],
            name=response.css("h1::text").get(""),
            price=response.css(".price::text").get(""),
        )

    def closed(self, reason: str) -> None:
        self.storefront.shutdown()
        self.storefront.server_close()
