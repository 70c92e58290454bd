"""The item pipeline: cleans every string, and sees that every item has `encoding_used`."""

from __future__ import annotations

from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler

from . import compat
from .config import Config, require_enabled
from .items.debugging import support_check, support_parse
from .items.field import has_field, with_field
from .items.walk import Walk
from .reporting.faults import ItemFaults, count, is_fault
from .reporting.rejections import RejectionAdvice
from .stamping import StampMiddleware


class CharsetPipeline:
    """Repairs, strips, normalizes and trims the text of items."""

    def __init__(self, crawler: Crawler) -> None:
        require_enabled(crawler.settings)
        self._crawler = crawler
        self._config = Config.from_settings(crawler.settings)
        self._skip = self._config.skip_fields | {self._config.field} - {""}
        self._faults = ItemFaults(crawler)
        self._advice = RejectionAdvice(crawler, self._config.field) if self._config.field else None
        support_check(self._config.field)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetPipeline:
        return cls(crawler)

    def open_spider(self, spider: Spider | None = None) -> None:
        """Install the stamping middleware, if the pipeline was listed without the add-on."""
        if self._crawler.engine is None:
            return
        stamper = StampMiddleware(self._crawler)
        support_parse(self._crawler, lambda x, page: self.process_item(stamper.stamp(x, page)))
        if self._config.field and not any(
            isinstance(m, StampMiddleware) for m in compat.spider_middlewares(self._crawler)
        ):
            compat.add_last_spider_middleware(self._crawler, stamper)

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        try:
            return self._clean(item)
        except BaseException as error:
            if not is_fault(error):
                raise
            self._faults.add(item, error)
            return item

    def _clean(self, item: Any) -> Any:
        if not isinstance(item, dict) and not ItemAdapter.is_item(item):
            return item
        walk = Walk(self._config.cleaning, self._skip)
        item = walk.visit(item)
        field = self._config.field
        if field and not has_field(item, field):  # from `start()`, or a failed download's errback
            item = with_field(item, field, None)
        if walk.repaired or walk.lossy or walk.invisible or walk.too_deep:
            for key, amount in (
                ("strings/repaired", walk.repaired),
                ("strings/replacement_chars", walk.lossy),
                ("invisible_removed", walk.invisible),
                ("too_deep", walk.too_deep),
            ):
                if amount:
                    count(self._crawler, key, amount)
        return item
