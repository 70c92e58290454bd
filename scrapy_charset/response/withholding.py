"""Keeping our meta key from spiders that spread `response.meta`, and cannot take one more."""

from __future__ import annotations

import logging
import re
from traceback import format_exception_only
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request, Spider

from . import verdict
from .plan import Plan

logger = logging.getLogger(__name__)

# What a function or a constructor, `Item` and pydantic say of a keyword that they cannot take.
_REFUSAL = re.compile(
    rf"^TypeError: .*'{verdict.KEY}'|not support field: {verdict.KEY}\b|^{verdict.KEY}\n +[Ee]xtra",
    re.MULTILINE,
)


class Withholding:
    def __init__(self, spider: type[Spider], *, is_asked_for: bool) -> None:
        # advertools' spider fails on every page with a meta tag, and its users cannot edit it.
        is_advertools = any(base.__name__ == "SEOSitemapSpider" for base in spider.__mro__)
        self._withholds = is_asked_for or is_advertools
        self._aside: WeakKeyDictionary[Request, dict[str, Any]] = WeakKeyDictionary()
        self._has_advised = False

    def remember(self, request: Request, plan: Plan) -> None:
        meta = self._aside.setdefault(request, {}) if self._withholds else request.meta
        verdict.remember(meta, plan)

    def forget(self, request: Request) -> None:
        """Its meta may be another page's, or it may be sent again and not be decoded again."""
        verdict.forget(request.meta)
        if self._withholds:
            self._aside.pop(request, None)

    def recall(self, request: Request) -> dict[str, Any] | None:
        return verdict.recall(self._aside.get(request, {}) if self._withholds else request.meta)

    def advise(self, request: Request, error: BaseException) -> None:
        """The error stands: a second run of the callback could double or spoil its items."""
        if self._has_advised or not verdict.is_shown(request.meta):
            return
        if any(map(_REFUSAL.search, format_exception_only(error))):
            self._has_advised = True
            logger.warning(
                "A callback failed on %r. If that is the key that scrapy-charset adds to "
                "response.meta, set CHARSET_META = False",
                verdict.KEY,
            )
