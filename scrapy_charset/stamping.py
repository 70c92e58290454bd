"""Putting `encoding_used` on items, in the one place where item and response meet."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Item, Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from .decoding.binary import is_binary
from .items.field import with_field
from .language.encodings import resolve_label
from .recording.faults import is_fault, report_fault
from .run import Run


class StampMiddleware:
    """A spider middleware that the add-on or the pipeline installs."""

    def __init__(self, crawler: Crawler) -> None:
        run = Run.of(crawler)
        self._crawler, self._run = crawler, run
        self._added, self._field = run.added, run.added.label

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> StampMiddleware:
        Run.of(crawler).has_stamper = True
        return cls(crawler)

    def process_spider_exception(
        self, response: Response | None, exception: Exception, spider: Spider | None = None
    ) -> None:
        if response is not None and response.request is not None:
            self._run.withholding.advise(response.request, exception)

    def process_spider_output(
        self, response: Response | None, result: Iterable[Any], spider: Spider | None = None
    ) -> Iterator[Any]:
        for output in result:
            yield self.stamp(output, response)

    async def process_spider_output_async(
        self, response: Response | None, result: AsyncIterator[Any], spider: Spider | None = None
    ) -> AsyncIterator[Any]:
        async for output in result:
            yield self.stamp(output, response)

    def stamp(self, output: Any, response: Response | None) -> Any:
        """There is no *response* in the errback of a failed download."""
        if response is None or isinstance(output, Request):
            return output
        try:
            if isinstance(output, (dict, Item)) or ItemAdapter.is_item(output):
                label = self._encoding_used(response) if self._field else None
                if self._field:
                    output = with_field(output, self._field, label, self._added)
                if self._run.has_pipeline:  # nothing else would let go of the item
                    self._run.origins.add(output, response, label)
        except BaseException as error:
            if not is_fault(error):
                raise
            report_fault(self._crawler, "item", response)
        return output

    def _encoding_used(self, response: Response) -> str | None:
        if response.request is not None and (
            record := self._run.withholding.recall(response.request)
        ):
            return str(record["encoding_used"])
        if isinstance(response, TextResponse) and response.body and not is_binary(response.body):
            return f"{resolve_label(response.encoding) or response.encoding} (unchecked)"
        return None
