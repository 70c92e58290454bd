"""Telling the user what to do when a later pipeline rejects an item over our field."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

# What databases say when a statement without column names gets one value too many.
_ONE_TOO_MANY = re.compile(
    r"Incorrect number of bindings|columns but \d+ values|\d+ values for \d+ columns"
    r"|more expressions than target columns|Column count doesn't match|not all arguments converted"
)
_SPIDERMON_STAT = "spidermon/validation/fields/errors/unexpected_field/"


class RejectionAdvice:
    def __init__(self, crawler: Crawler, field: str) -> None:
        self._crawler = crawler
        self._field = field
        # Many messages quote the whole item, where the name is followed by its value.
        self._named = re.compile(rf"""\b{re.escape(field)}\b(?!\\?["']?\s*[:=]\s*\\?["'{{N])""")
        self._advised = False
        crawler.signals.connect(self._on_error, signals.item_error)
        crawler.signals.connect(self._on_drop, signals.item_dropped)

    def _on_error(self, failure: Any) -> None:
        self._on_drop(failure.value)

    def _on_drop(self, exception: BaseException) -> None:
        if self._advised or not self._is_over_our_field(exception):
            return
        self._advised = True
        logger.warning(
            "A pipeline rejected an item, seemingly over the field %(field)r that scrapy-charset "
            "adds. INSERT from an item's keys, Model(**item) and a JSON schema with "
            "additionalProperties: false reject every item once it has that field. Add "
            '%(field)r to the table, model or schema, or set CHARSET_FIELD = "" to add no field.',
            {"field": self._field},
            extra={"spider": self._crawler.spider},
        )

    def _is_over_our_field(self, exception: BaseException) -> bool:
        assert self._crawler.stats is not None
        if self._crawler.stats.get_value(_SPIDERMON_STAT + self._field):
            return True
        # SQLAlchemy appends the statement, which names every column.
        messages = (str(error).partition("\n[SQL:")[0] for error in _causes(exception))
        return any(self._named.search(text) or _ONE_TOO_MANY.search(text) for text in messages)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(5):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__
