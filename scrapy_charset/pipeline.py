"""The item pipeline: cleans every string, and sees that every item has `encoding_used`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from . import compat, signals
from .items.debugging import support_check, support_parse
from .items.field import has_field, with_field, with_notes
from .items.media import url_fields
from .items.originals import originals_of, warn_of_xml_feeds
from .items.paths import FieldRules
from .items.walk import Walk, clean_item, with_cleaned_values
from .recording.faults import ItemFaults, is_fault
from .recording.rejections import RejectionAdvice
from .run import Run
from .stamping import StampMiddleware
from .text.evidence import NO_EVIDENCE


class CharsetPipeline:
    """Repairs, strips, normalizes and trims the text of items."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._config = self._run.config
        self._added = self._run.added
        self._field, self._originals_field = self._added
        self._rules = self._make_rules(())
        self._faults = ItemFaults(crawler)
        self._advice = RejectionAdvice(crawler, self._field) if self._field else None
        support_check(self._added)
        if self._originals_field:
            warn_of_xml_feeds(crawler.settings, self._originals_field)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CharsetPipeline:
        return cls(crawler)

    def open_spider(self, spider: Spider | None = None) -> None:
        """Install the stamping middleware, if the pipeline was listed without the add-on."""
        if compat.running_engine(self._crawler) is None:
            return
        self._rules = self._make_rules(compat.item_pipelines(self._crawler))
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

    def _make_rules(self, pipelines: Iterable[object]) -> FieldRules:
        config = self._config
        ours = filter(None, (config.field, config.originals_field))
        skipped = {*config.skip_fields, *ours, *url_fields(self._crawler.settings, pipelines)}
        return FieldRules(skipped, config.field_steps)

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
        config = self._config
        options, stated = config.cleaning, NO_EVIDENCE
        if response is not None:
            url, request = response.url, response.request
            stated = config.stated_for(url)
            if steps := config.steps_for(url, request.meta if request else {}):
                options = options._replace(**steps)
        cleaned, walk = clean_item(item, options, self._rules, stated)
        problems = self._run.observer.item(item, response, walk)
        return self._finish(cleaned, walk, label, problems) if self._run.applies else item, problems

    def _finish(self, item: Any, walk: Walk, label: str | None, problems: tuple[str, ...]) -> Any:
        for row, values in walk.in_place:
            with_cleaned_values(row, values)
        if self._field and not has_field(item, self._field):  # from `start()`, or an errback
            item = with_field(item, self._field, None, self._added)
        if self._originals_field:
            item = with_field(item, self._originals_field, originals_of(walk), self._added)
        return with_notes(item, self._field, label, problems) if self._field and problems else item
