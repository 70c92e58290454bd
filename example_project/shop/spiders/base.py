from typing import Any

import scrapy

from shop.storefront import start_storefront


class StorefrontSpider(scrapy.Spider):
    """Starts the shop that it crawls, so that the example needs no network."""

    first_page = ""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.storefront = start_storefront()
        self.start_urls = [f"http://127.0.0.1:{self.storefront.server_port}/{self.first_page}"]

    def closed(self, reason: str) -> None:
        self.storefront.shutdown()
        self.storefront.server_close()
