"""Keeping our meta key from callbacks that spread `response.meta`, and cannot take one more."""

from __future__ import annotations

import logging
import re
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request

from . import verdict
from .plan import Plan

logger = logging.getLogger(__name__)

# Only spreading gives this. An unknown keyword may as well be the spider's own.
_GIVEN_TWICE = re.compile(rf"multiple values for (?:keyword )?argument '{verdict.KEY}'")


class Withholding:
    def __init__(self, *, from_all: bool) -> None:
        self._from_all = from_all
        self._callbacks: set[tuple[str, str]] = set()
        self._aside: WeakKeyDictionary[Request, dict[str, Any]] = WeakKeyDictionary()

    def remember(self, request: Request, plan: Plan) -> None:
        is_withheld = self._from_all or (self._callbacks and _callback(request) in self._callbacks)
        verdict.remember(self._aside.setdefault(request, {}) if is_withheld else request.meta, plan)

    def recall(self, request: Request) -> dict[str, Any] | None:
        return verdict.recall(
            self._aside.get(request, request.meta) if self._aside else request.meta
        )

    def take_back(self, request: Request, error: BaseException) -> bool:
        """Remove the key if the request's callback failed on it, at most once."""
        is_shown = verdict.is_shown(request.meta) and request not in self._aside
        if not (is_shown and isinstance(error, TypeError) and _GIVEN_TWICE.search(str(error))):
            return False
        self._aside[request] = {verdict.KEY: request.meta.pop(verdict.KEY)}
        if (callback := _callback(request)) not in self._callbacks:
            self._callbacks.add(callback)
            logger.warning(
                "A callback failed on the %r key that scrapy-charset adds to response.meta, and is "
                "run again without it. Set CHARSET_META = False to add no key",
                verdict.KEY,
            )
        return True


def _callback(request: Request) -> tuple[str, str]:
    """By name, since a closure may hold a response. A `CrawlSpider` has one for all its rules."""
    return getattr(request.callback, "__name__", ""), str(request.meta.get("rule"))
