"""The item pipeline: cleans every string, and sees that every item has `encoding_used`."""

from __future__ import annotations

from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from . import compat, signals
from .items.copying import with_values
from .items.debugging import support_check, support_parse
from .items.field import has_field, with_field, with_notes
from .items.walk import Walk, clean_item
from .recording.faults import ItemFaults, is_fault
from .recording.rejections import RejectionAdvice
from .run import Run
from .stamping import StampMiddleware


class CharsetPipeline:
    """Repairs, strips, normalizes and trims the text of items."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._config = self._run.config
        self._field = self._config.added_field
        self._skip = self._config.skip_fields | {self._config.field} - {""}
        self._faults = ItemFaults(crawler)
        self._advice = RejectionAdvice(crawler, self._field) if self._field else None
        support_check(self._field)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetPipeline:
        return cls(crawler)

    def open_spider(self, spider: Spider | None = None) -> None:
        """Install the stamping middleware, if the pipeline was listed without the add-on."""
        if compat.running_engine(self._crawler) is None:
            return
        stamper = StampMiddleware(self._crawler)
        support_parse(self._crawler, lambda x, page: self._process(stamper.stamp(x, page))[0])
        if not self._run.has_stamper:
            self._run.has_stamper = True
            compat.add_last_spider_middleware(self._crawler, stamper)

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        item, response, problems = self._process(item)
        if problems:
            self._run.send(
                signals.item_troubled, DropItem, item=item, response=response, problems=problems
            )
        return item

    def _process(self, item: Any) -> tuple[Any, Response | None, tuple[str, ...]]:
        response, label = self._run.origins.pop(item)
        try:
            if isinstance(item, dict) or ItemAdapter.is_item(item):
                cleaned, problems = self._clean(item, response, label)
                return cleaned, response, problems
        except BaseException as error:
            if not is_fault(error):
                raise
            self._faults.add(item, error)
        return item, response, ()

    def _clean(
        self, item: Any, response: Response | None, label: str | None
    ) -> tuple[Any, tuple[str, ...]]:
        stated = self._config.stated_for(response.url if response else None)
        cleaned, walk = clean_item(item, self._config.cleaning, self._skip, stated)
        problems = self._run.observer.item(item, response, walk)
        return self._finish(cleaned, walk, label, problems) if self._run.applies else item, problems

    def _finish(self, item: Any, walk: Walk, label: str | None, problems: tuple[str, ...]) -> Any:
        for row, values in walk.in_place:
            with_values(row, values)
        if self._field and not has_field(item, self._field):  # from `start()`, or an errback
            item = with_field(item, self._field, None)
        return with_notes(item, self._field, label, problems) if self._field and problems else item
