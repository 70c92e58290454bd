"""Noting a run's items, requests and errors, and the changes that the plugin itself made."""

from __future__ import annotations

import logging
import os
import re
import sys
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any
from weakref import WeakSet

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from twisted.python.failure import Failure

from ..config import Config, field_name, originals_field_name
from ..items.feeds import feed_encodings, misfit
from ..items.leaves import leaves
from ..items.walk import Walk, spell_path
from ..recording import changes
from ..recording.differences import stock_reading
from ..recording.observer import Observer
from ..response.plan import Plan
from ..response.triage import is_robots_txt
from ..run import Run
from .errors import describe_error
from .ledger import NO_PAGE, Ledger, Output, Value, digest
from .runs import Misreading, Outcome, Trial
from .shapes import spell
from .tape import Refused

ITEM_CLASS = "(class)"

_MOST_MISREADINGS = 50
_LONGEST_BYTES = 60
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_NOT_THE_PROJECTS = re.compile(r"(scrapy|scrapy_charset|twisted|asyncio|py\.warnings)(\.|$)")


class Witness(logging.Handler):
    """Whatever goes wrong in a crawl is logged, so this is a log handler too."""

    def __init__(self, trial: Trial, progress: Any) -> None:
        super().__init__(logging.WARNING)
        self.outcome, self.ledger = Outcome(), Ledger(trial.folder)
        self.starts: WeakSet[Request] = WeakSet()
        self._trial, self._progress = trial, progress
        # A replay has one page in hand at a time, and all that happens belongs to it.
        self._page: int = NO_PAGE
        self._url: str | None = None
        self.misreading: Misreading | None = None
        # A last pipeline that stores items often returns None, so they are held until it is done.
        self._held: dict[int, Any] = {}
        self._unreturned = 0
        self._originals_field = ""
        self._listening_in: int | None = None  # the process

    def connect(self, crawler: Crawler) -> None:
        self.outcome.added_field = field_name(crawler.settings)
        self._originals_field = originals_field_name(crawler.settings)
        self._feed_encodings = sorted(feed_encodings(crawler.settings))
        if self._trial.mode == "on":
            Run.of(crawler, partial(_PluginObserver, witness=self))
        self._hear_every_logger()
        crawler.signals.connect(self.note_request, signals.request_scheduled)
        crawler.signals.connect(self._note_item, signals.item_scraped)
        crawler.signals.connect(self._note_drop, signals.item_dropped)
        crawler.signals.connect(self._note_end, signals.spider_closed)

    def _hear_every_logger(self) -> None:
        """A project may replace the root's handlers, or have loggers that pass nothing on."""
        call_handlers = logging.Logger.callHandlers

        def hear(logger: logging.Logger, record: logging.LogRecord) -> None:
            # A forked child has the ledger too, but may not write to it.
            if record.levelno >= self.level and os.getpid() == self._listening_in:
                self.handle(record)
            call_handlers(logger, record)

        self._listening_in = os.getpid()
        logging.Logger.callHandlers = hear  # type: ignore[assignment, method-assign]

    def finish(self) -> None:
        self._listening_in = None
        self._release()
        self.ledger.close()

    def show_life(self) -> None:
        self._progress[:] = self.outcome.pages, self._progress[1] + 1

    def turn_to(self, page: int, url: str) -> None:
        self._release()
        self._page, self._url, self.misreading = page, url, None

    def note_response(self, request: Request, response: Response) -> None:
        if not is_robots_txt(request):
            self.outcome.pages += not 300 <= response.status < 400
            self.outcome.statuses[response.status] += 1
            if response.status < 300:
                self.outcome.callbacks.update(_callback_of(request))
        self.show_life()

    def note_failed_download(self, request: Request) -> None:
        self.outcome.failed_downloads += not is_robots_txt(request)
        self.show_life()

    def note_request(self, request: Request) -> None:
        self.outcome.callbacks.update(dict.fromkeys(_callback_of(request), 0))
        page, url = (NO_PAGE, request.url) if request in self.starts else (self._page, self._url)
        self.ledger.add(page, "request", Output(url, {"request": Value("str", spell(request))}))

    def hold(self, item: Any) -> None:
        self._held[id(item)] = item

    def _release(self) -> None:
        for item in self._held.values() if self._unreturned else ():
            self._add_item(item, self._page, self._url)
        self._held, self._unreturned = {}, 0

    def _note_item(self, item: Any, response: Any) -> None:
        if item is None:
            self._unreturned += 1
            if self._unreturned >= len(self._held):
                self._release()
        else:
            self._held.pop(id(item), None)
            page, url = (NO_PAGE, None) if response is None else (self._page, self._url)
            self._add_item(item, page, url)
        self.outcome.items += 1
        self.show_life()

    def _add_item(self, item: Any, page: int, url: str | None) -> None:
        fields = {ITEM_CLASS: Value("class", type(item).__name__), **dict(self._values(item))}
        self.ledger.add(page, "item", Output(url, fields, self.misreading))
        for encoding in self._feed_encodings:
            if lacked := misfit("".join(value.text for value in fields.values()), encoding):
                message = f"a feed in {encoding} cannot hold this item's {lacked!r}"
                self._note_trouble(f"feed in {encoding}", message)

    def _values(self, item: Any) -> Iterator[tuple[str, Value]]:
        for path, leaf in leaves(item):
            if self._originals_field and self._originals_field in path:
                continue
            if isinstance(leaf, set | frozenset) and leaf:
                for index, member in enumerate(sorted(map(_value, leaf))):
                    yield spell_path((*path, index)), member
            elif path or not ItemAdapter.is_item(leaf):
                yield spell_path(path), _value(leaf)

    def _note_drop(self, exception: BaseException) -> None:
        self._note_error("dropped", f"a pipeline dropped an item: {exception}")

    def emit(self, record: logging.LogRecord) -> None:
        _, error, trace = record.exc_info or (None, None, None)
        place = f"{record.pathname}:{record.lineno} {_failures_in(record)}"
        if record.levelno < logging.ERROR:
            # Code that catches its own failure may do no more than warn.
            if not _NOT_THE_PROJECTS.match(record.name):
                self._note_trouble(place, f"warned: {_message(record)}")
        elif error is None:
            self._note_error(place, f"logged: {_message(record)}")
        elif not isinstance(error, Refused):  # which older Scrapy logs for robots.txt
            message, frames = describe_error(error, trace)
            self._note_error(type(error).__name__ + frames, message, frames + message)

    def _note_error(self, identity: str, message: str, stack: str = "") -> None:
        self.outcome.first_error = self.outcome.first_error or message
        self._note_trouble(identity, message, stack)

    def _note_trouble(self, identity: str, message: str, stack: str = "") -> None:
        """The *identity* is not the message, which may quote a time or mended text."""
        texts = {"identity": identity, "message": message, "traceback": stack}
        fields = {name: Value("str", text) for name, text in texts.items()}
        # Another thread may still be at an earlier page.
        page = self._page if threading.current_thread() is threading.main_thread() else NO_PAGE
        self.ledger.add(page, "error", Output(self._url, fields))

    def _note_end(self, reason: str) -> None:
        if reason == "start_error" and not self.outcome.first_error:
            reason = "finished"  # `start()` awaited a request, and it was beyond `--pages`
        self.outcome.finish_reason = str(reason)
        if reason != "finished":
            self._note_trouble("closed", f"the spider closed early: {reason}")


class _PluginObserver(Observer):
    def __init__(self, crawler: Crawler, config: Config, witness: Witness) -> None:
        super().__init__(crawler, config)
        self._witness, self._outcome = witness, witness.outcome
        if config.originals_field:
            self._outcome.kinds.add("originals")

    def page(self, request: Request, plan: Plan) -> None:
        super().page(request, plan)
        decoded, outcome = plan.decoded, self._outcome
        if plan.rewritten:
            outcome.kinds.add("rewritten")
        if plan.mended:
            outcome.kinds.add("repaired page")

        stock = stock_reading(plan)
        if stock and stock.encoding and stock.text != decoded.text:
            outcome.kinds.add("decoded")
            encodings = tuple(filter(None, (decoded.encoding, decoded.mixed_with)))
            misreading = Misreading(stock.encoding, encodings, decoded.encoding_used)
            self._witness.misreading = misreading
            if len(outcome.misreadings) < _MOST_MISREADINGS:
                outcome.misreadings.add(misreading)

    def item(self, item: Any, response: Response | None, walk: Walk) -> tuple[str, ...]:
        for _, before, cleaned in walk.findings:
            if change := changes.made_to(before, cleaned):
                self._outcome.kinds.update(change.kinds)
                self._witness.ledger.add_cleaning(change)
        return super().item(item, response, walk)


def _callback_of(request: Request) -> list[str]:
    """Empty for robots.txt and a pipeline's files."""
    callback = request.callback
    if callback is NO_CALLBACK:
        return []
    if "rule" in request.meta and "link_text" in request.meta:  # CrawlSpider has one for them all
        return [f"rules[{request.meta['rule']}]"]
    return [getattr(getattr(callback, "func", callback), "__name__", "parse")]


def _failures_in(record: logging.LogRecord) -> list[str]:
    """One line may log any failure. The one being handled, or quoted, tells them apart."""
    parts = (sys.exc_info()[1], record.msg, *(record.args or ()))
    errors = (part.value if isinstance(part, Failure) else part for part in parts)
    return [type(error).__name__ for error in errors if isinstance(error, BaseException)]


def _message(record: logging.LogRecord) -> str:
    """A log call with the wrong arguments must not raise in the spider."""
    try:
        return record.getMessage()
    except Exception:
        return str(record.msg)


def _value(leaf: Any) -> Value:
    if isinstance(leaf, str):
        return Value("str", str.__str__(leaf))
    if isinstance(leaf, bytes) and len(leaf) > _LONGEST_BYTES:
        checksum = digest(leaf.decode("latin-1")).hex()[:12]
        return Value("bytes", f"{leaf[:_LONGEST_BYTES]!r}… ({len(leaf)} bytes, {checksum})")
    shown = repr(leaf)
    if shown == object.__repr__(leaf):
        slots = {name: getattr(leaf, name, None) for name in getattr(leaf, "__slots__", ())}
        shown = repr(getattr(leaf, "__dict__", slots))
    return Value(type(leaf).__name__, _ADDRESS.sub("", shown))
