"""The Scrapy components that put a crawl's requests through the tape."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from itertools import takewhile
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

from scrapy import Request, Spider, signals
from scrapy.core import scheduler
from scrapy.crawler import Crawler
from scrapy.http import Response

from .. import compat
from .runs import Trial
from .tape import Player, Recorder, Refused
from .tracing import count_lines
from .witness import Witness

_Hook = TypeVar("_Hook", bound="Hook")
# Some start requests are duplicates or forbidden, and with `--cached` most may be missing.
_STARTS_A_PAGE, _STARTS_A_CACHED_PAGE = 2, 100
_LONGEST_IDLING = 6  # in Scrapy's heartbeats of 5 s


class Deck:
    """What the hooks share. A process has one crawl, and so one deck."""

    current: ClassVar[Deck]

    def __init__(self, trial: Trial, witness: Witness) -> None:
        self.trial, self.witness = trial, witness
        self.admitted: WeakSet[Request] = WeakSet()
        self._idling = 0
        self._has_refused = False

    def admit(self, request: Request) -> bool:
        self._idling = 0
        self.witness.show_life()
        if self.tape.admit(request):
            self.admitted.add(request)
            return True
        self._has_refused = True
        return False

    def connect(self, crawler: Crawler) -> None:
        self._crawler = crawler
        tape = Recorder if self.trial.mode == "record" else Player
        self.tape = tape(crawler, self.trial, self.witness.outcome)
        self.witness.connect(crawler)
        crawler.signals.connect(self._on_idle, signals.spider_idle)
        if self.trial.is_traced:
            count_lines(self.witness.outcome.trace, crawler.spidercls)
        if self.trial.mode != "record":
            crawler.signals.connect(self._take_one_page_at_a_time, signals.spider_opened)

    def _take_one_page_at_a_time(self) -> None:
        compat.pause_while_scraping(self._crawler)

    def _on_idle(self) -> None:
        """A spider that waits for more work, or makes more whenever it is idle, would never end."""
        self._idling += 1
        if self._has_refused or self._idling > _LONGEST_IDLING:
            self._crawler.signals.disconnect_all(signals.spider_idle)


class Hook:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck

    @classmethod
    def from_crawler(cls: type[_Hook], crawler: Crawler) -> _Hook:
        return cls(Deck.current)


class Connector(Hook):
    """An extension, since those are built before the plugin's own components."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Connector:
        Deck.current.connect(crawler)
        return cls(Deck.current)


class Scheduler(scheduler.Scheduler):
    """Drops what is not to be fetched, before an errback can take it for a fault."""

    def next_request(self) -> Request | None:
        deck = Deck.current
        while request := super().next_request():
            if deck.admit(request):
                deck.witness.turn_to(deck.tape.number_of(request), request.url)
                return request
        return None


class Start(Hook):
    """Gives every run the same start requests, even of a spider that has no end of them."""

    def __init__(self, deck: Deck) -> None:
        super().__init__(deck)
        job = deck.trial.job
        self._left = job.pages * (_STARTS_A_CACHED_PAGE if job.cached else _STARTS_A_PAGE)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if not self._takes(output):
                return
            yield output

    def process_start_requests(
        self, start_requests: Iterable[Any], spider: Spider
    ) -> Iterator[Any]:
        """Scrapy before 2.13."""
        return takewhile(self._takes, start_requests)

    def _takes(self, output: Any) -> bool:
        if isinstance(output, Request):
            self._left -= 1
            self._deck.witness.starts.add(output)
            self._deck.witness.outcome.reached_limit |= self._left < 0
        return self._left >= 0


class Entrance(Hook):
    """The first downloader middleware, ahead of any that would fetch a page itself."""

    def process_request(self, request: Request, spider: Spider | None = None) -> Response | None:
        deck = self._deck
        if request not in deck.admitted:  # downloads of files and the like skip the scheduler
            deck.witness.note_request(request)
            if not deck.admit(request):
                raise Refused
        deck.admitted.discard(request)
        request.meta.update((r.name, r.value) for r in deck.trial.remedies if r.is_meta)
        return deck.tape.answer_early(request)


class Exit(Hook):
    """The last downloader middleware, which sees what the site sees and sends."""

    def process_request(self, request: Request, spider: Spider | None = None) -> Response | None:
        return self._deck.tape.answer(request)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Response:
        self._deck.tape.keep(request, response)
        self._deck.witness.note_response(request, response)
        return response

    def process_exception(
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> None:
        if isinstance(exception, Refused):
            request.errback = None
            raise exception  # past the other middlewares, which might try it again
        self._deck.tape.keep(request, exception)
        self._deck.witness.note_failed_download(request)


class Tap(Hook):
    """The last pipeline but one, since the last may not hand the item back."""

    def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        self._deck.witness.hold(item)
        return item
