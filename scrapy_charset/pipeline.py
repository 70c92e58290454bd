"""The item pipeline: cleans every string, and sees that every item has `encoding_used`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from weakref import WeakSet

from itemadapter import ItemAdapter
from scrapy import Item, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.signals import item_dropped

from . import compat, signals
from .items.debugging import support_check, support_parse
from .items.feeds import FeedGuard
from .items.field import has_field, with_field, with_notes
from .items.media import url_fields
from .items.originals import originals_of, warn_of_xml_feeds
from .items.paths import FieldRules
from .items.walk import clean_item, with_cleaned_values
from .recording.faults import is_fault, report_fault
from .recording.rejections import RejectionAdvice
from .run import Run
from .stamping import StampMiddleware
from .text.evidence import NO_EVIDENCE
from .values import STEPS_KEY


class CharsetPipeline:
    """Repairs, strips, normalizes and trims the text of items."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = Run.of(crawler)
        self._run.has_pipeline = True
        self._config = self._run.config
        self._added = self._run.added
        self._field, self._originals_field = self._added
        self._rules = self._make_rules(())
        guard = FeedGuard(crawler.settings)
        self._fit = guard.fit if guard.is_needed else None
        self._drops: WeakSet[BaseException] = WeakSet()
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
        pipelines = compat.item_pipelines(self._crawler)
        self._rules = self._make_rules(pipelines)
        if not pipelines or type(pipelines[0]) is not CharsetPipeline:
            self._run.origins.expect_strays(self._crawler.signals)
        stamper = StampMiddleware(self._crawler)
        support_parse(self._crawler, lambda x, page: self._process(stamper.stamp(x, page))[0])
        if not self._run.has_stamper:
            self._run.has_stamper = True
            compat.add_last_spider_middleware(self._crawler, stamper)

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        item, response, problems = self._process(item)
        if problems:
            about = {"item": item, "response": response, "problems": problems}
            try:
                self._run.send(signals.item_troubled, DropItem, **about)
            except DropItem as drop:
                self._drops.add(drop)
                self._crawler.signals.connect(self._free_response, item_dropped)
                raise
        return item

    def _free_response(self, exception: BaseException) -> None:
        """Scrapy 2.20 leaves a drop's frames in a cycle, and pauses while responses live in it."""
        if exception in self._drops:
            exception.__traceback__ = None

    def _make_rules(self, pipelines: Iterable[object]) -> FieldRules:
        config = self._config
        ours = filter(None, (config.field, config.originals_field))
        skipped = {*config.skip_fields, *ours, *url_fields(self._crawler.settings, pipelines)}
        return FieldRules(skipped, config.field_steps)

    def _process(self, item: Any) -> tuple[Any, Response | None, tuple[str, ...]]:
        response, label = self._run.origins.pop(item)
        try:
            if isinstance(item, (dict, Item)) or ItemAdapter.is_item(item):
                cleaned, problems = self._clean(item, response, label)
                return cleaned, response, problems
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "item", response)
        return item, response, ()

    def _clean(
        self, item: Any, response: Response | None, label: str | None
    ) -> tuple[Any, tuple[str, ...]]:
        config = self._config
        options, stated = config.cleaning, NO_EVIDENCE
        if response is not None:
            meta = response.request.meta if response.request else {}
            if config.host_steps or STEPS_KEY in meta:
                options = options._replace(**config.steps_for(response.url, meta))
            if config.repair_from:
                stated = config.stated_for(response.url)
        cleaned, walk = clean_item(item, options, self._rules, stated, self._fit)
        problems = self._run.observer.item(item, response, walk)
        if not self._run.applies:
            return item, problems
        for row, values in walk.in_place:
            with_cleaned_values(row, values)
        field = self._field
        if field and response is None and not has_field(cleaned, field):  # `start()`, an errback
            cleaned = with_field(cleaned, field, None, self._added)
        if self._originals_field:
            cleaned = with_field(cleaned, self._originals_field, originals_of(walk), self._added)
        if field and problems:
            cleaned = with_notes(cleaned, field, label, problems)
        return cleaned, problems
