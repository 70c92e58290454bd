"""Keeping our meta key from a callback that spreads `response.meta`, and cannot take one more."""

from __future__ import annotations

import logging
import re
from traceback import walk_tb
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response

from . import verdict

logger = logging.getLogger(__name__)

# What Python says of `f(**meta)`, and Scrapy of `Item(**meta)`.
_TWICE = re.compile(rf"multiple values for (?:keyword )?argument '{verdict.KEY}'")
_UNKNOWN = re.compile(rf"unexpected keyword argument '{verdict.KEY}'|field: {verdict.KEY}\b")


class Withholding:
    def __init__(self) -> None:
        self.callbacks: set[str] = set()
        self.records: WeakKeyDictionary[Response, dict[str, Any]] = WeakKeyDictionary()

    def withhold(self, response: Response) -> None:
        request = response.request
        if request and _callback(request) in self.callbacks and verdict.is_shown(request.meta):
            self.records[response] = request.meta.pop(verdict.KEY)

    def second_try(self, response: Response, error: BaseException) -> Request | None:
        request = response.request
        if not (request and verdict.is_shown(request.meta) and _comes_of_spreading(error)):
            return None
        if (callback := _callback(request)) not in self.callbacks:
            self.callbacks.add(callback)
            logger.warning(
                "%s seems unable to take the %r key that scrapy-charset adds to response.meta, "
                "and no longer gets it. Its GET requests that failed on it are sent again",
                callback,
                verdict.KEY,
            )
        return request.replace(dont_filter=True) if request.method == "GET" else None


def _comes_of_spreading(error: BaseException) -> bool:
    if not isinstance(error, TypeError | KeyError):
        return False
    # Code that spells the name out passed it on purpose, and may well read our key.
    constants = (repr(frame.f_code.co_consts) for frame, _ in walk_tb(error.__traceback__))
    is_unknown = _UNKNOWN.search(str(error)) and not any(repr(verdict.KEY) in c for c in constants)
    return bool(is_unknown or _TWICE.search(str(error)))


def _callback(request: Request) -> str:
    """By name, since a closure may hold a response."""
    return str(getattr(request.callback, "__name__", "The callback"))
