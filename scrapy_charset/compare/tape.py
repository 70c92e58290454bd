"""Recording what each request got, and giving it again without the network.

Scrapy's cache storage holds the responses. Its middleware would not do: it keeps one answer for
each request, where a crawl can get a 503 and then a 200, and it forgets errors and flags.
"""

from __future__ import annotations

import json
import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.extensions.httpcache import FilesystemCacheStorage
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy.utils.request import fingerprint

from .. import compat
from ..response.triage import is_robots_txt
from .ledger import connect, digest
from .runs import Outcome, Trial
from .shapes import shape, spell, volatile_parts

_SCHEMA = """
CREATE TABLE IF NOT EXISTS requests (
    number INTEGER PRIMARY KEY, fingerprint, shape, volatile, refused DEFAULT 0, answer
);
CREATE INDEX IF NOT EXISTS by_fingerprint ON requests (fingerprint);
CREATE INDEX IF NOT EXISTS by_shape ON requests (shape);
CREATE TEMP TABLE played (number INTEGER PRIMARY KEY);
"""
_STORED_OR_UNSTORABLE = ("url", "status", "headers", "body", "request", "certificate", "encoding")
_MOST_STAND_INS = 500


class Refused(IgnoreRequest):
    """The request is beyond `--pages`, or there is no answer to give it."""


class _Answer(NamedTuple):
    """What the storage does not keep."""

    made_by: type[Response] | Exception
    attributes: dict[str, Any]
    meta: dict[str, Any]  # which the downloader added
    is_early: bool  # a middleware gave it, as those that drive a browser do


class _Tape:
    def __init__(self, crawler: Crawler, trial: Trial, outcome: Outcome) -> None:
        self._crawler, self._job, self._outcome = crawler, trial.job, outcome
        self._numbers: WeakKeyDictionary[Request, int] = WeakKeyDictionary()
        self._db = connect(trial.tape / "requests")
        self._db.executescript(_SCHEMA)
        # Responses are stored by number, which the project's fingerprinter might not tell apart.
        stock = SimpleNamespace(request_fingerprinter=SimpleNamespace(fingerprint=fingerprint))
        self._owner = cast("Spider", SimpleNamespace(name="responses", crawler=stock))
        self._storage = FilesystemCacheStorage(Settings({"HTTPCACHE_DIR": str(trial.tape)}))
        self._storage.open_spider(self._owner)

    def number_of(self, request: Request) -> int:
        return self._numbers[request]

    def _fingerprint(self, request: Request) -> bytes:
        assert self._crawler.request_fingerprinter
        return self._crawler.request_fingerprinter.fingerprint(request)

    def _slot(self, request: Request) -> Request:
        return Request(f"data:,{self._numbers[request]}")

    def answer_early(self, request: Request) -> Response | None:
        return None

    def keep(self, request: Request, result: Response | Exception) -> None:
        pass


class Recorder(_Tape):
    def __init__(self, crawler: Crawler, trial: Trial, outcome: Outcome) -> None:
        super().__init__(crawler, trial, outcome)
        self._left = self._free_redirects = trial.job.pages
        self._sent: WeakKeyDictionary[Request, set[str]] = WeakKeyDictionary()  # with its meta keys
        self._cache = None
        if trial.job.cached:
            self._cache = load_object(crawler.settings["HTTPCACHE_STORAGE"])(crawler.settings)
            crawler.signals.connect(self._cache.open_spider, signals.spider_opened)
            crawler.signals.connect(self._cache.close_spider, signals.spider_closed)

    def admit(self, request: Request) -> bool:
        text, is_refused = spell(request), self._is_beyond_limit(request)
        row = (self._fingerprint(request), digest(shape(text)), json.dumps(volatile_parts(text)))
        inserted = self._db.execute(
            "INSERT INTO requests VALUES (NULL, ?, ?, ?, ?, NULL)", (*row, is_refused)
        )
        self._numbers[request] = inserted.lastrowid or 0
        return not is_refused

    def answer(self, request: Request) -> Response | None:
        """None lets the request go to the site."""
        cached: Response | None = None
        is_refused = self._is_beyond_limit(request)
        if self._cache and not is_refused:
            cached = self._cache.retrieve_response(self._crawler.spider, request)
            is_refused = cached is None
            self._outcome.not_cached += is_refused and not is_robots_txt(request)
        if is_refused:
            self._update(request, "refused", True)
            raise Refused
        self._left -= not is_robots_txt(request)
        self._sent[request] = set(request.meta)
        return cached

    def keep(self, request: Request, result: Response | Exception) -> None:
        known_meta = self._sent.pop(request, None)
        is_early = known_meta is None
        if is_early:
            # What costs a middleware no download, it will say again in a replay.
            if isinstance(result, IgnoreRequest) or getattr(result, "body", None) == b"":
                return
            self._left -= not is_robots_txt(request)
        meta = {
            key: value
            for key, value in request.meta.items()
            if key not in (known_meta or request.meta) and isinstance(value, str | int | float)
        }
        if isinstance(result, Exception):
            answer = _Answer(_portable(result, OSError(str(result))), {}, meta, is_early)
        else:
            answer = _Answer(*self._store(request, result), meta, is_early)
        self._update(request, "answer", pickle.dumps(answer))

    def _store(self, request: Request, response: Response) -> tuple[type[Response], dict[str, Any]]:
        if 300 <= response.status < 400 and self._free_redirects and not is_robots_txt(request):
            self._free_redirects -= 1
            self._left += 1
        file = getattr(response, "body_file", None)  # from Scrapy 2.20
        body = Path(file).read_bytes() if file else response.body
        # A plain one, or the storage would have Scrapy guess an encoding and keep that.
        plain = Response(response.url, response.status, response.headers, body)
        self._storage.store_response(self._owner, self._slot(request), plain)
        names = (name for name in response.attributes if name not in _STORED_OR_UNSTORABLE)
        attributes = {name: _portable(getattr(response, name), None) for name in names}
        if isinstance(response, TextResponse):
            attributes["encoding"] = compat.explicit_encoding(response)
        return type(response), attributes

    def _is_beyond_limit(self, request: Request) -> bool:
        is_beyond = self._left <= 0 and not is_robots_txt(request)
        self._outcome.reached_limit |= is_beyond
        return is_beyond

    def _update(self, request: Request, column: str, value: object) -> None:
        statement = f"UPDATE requests SET {column} = ? WHERE number = ?"
        self._db.execute(statement, (value, self._numbers[request]))


class Player(_Tape):
    def admit(self, request: Request) -> bool:
        found = self._unplayed("fingerprint", self._fingerprint(request), 1)
        number, is_refused, _ = found[0] if found else self._stand_in(spell(request))
        if number is None:
            return False
        self._db.execute("INSERT INTO played VALUES (?)", (number,))
        self._numbers[request] = number
        return not is_refused

    def _unplayed(self, column: str, value: bytes, most: int) -> list[Any]:
        return self._db.execute(
            f"SELECT number, refused, volatile FROM requests WHERE {column} = ? "
            "AND number NOT IN played ORDER BY number LIMIT ?",
            (value, most),
        ).fetchall()

    def _stand_in(self, text: str) -> Any:
        """The recorded request that differs from this one least, and only in times and ids."""
        parts = set(volatile_parts(text))
        similar = self._unplayed("shape", digest(shape(text)), _MOST_STAND_INS) if parts else []
        return max(
            similar, key=lambda row: len(parts.intersection(json.loads(row[2]))), default=[None] * 3
        )

    def answer_early(self, request: Request) -> Response | None:
        answer = self._find(request)
        return self._play(request, answer) if answer and answer.is_early else None

    def answer(self, request: Request) -> Response:
        if (answer := self._find(request)) is None:
            raise Refused
        return self._play(request, answer)

    def _find(self, request: Request) -> _Answer | None:
        query = "SELECT answer FROM requests WHERE number = ?"
        (stored,) = self._db.execute(query, (self._numbers[request],)).fetchone()
        answer: _Answer | None = stored and pickle.loads(stored)
        return answer

    def _play(self, request: Request, answer: _Answer) -> Response:
        request.meta.update(answer.meta)
        if isinstance(answer.made_by, Exception):
            raise answer.made_by
        stored = self._storage.retrieve_response(self._owner, self._slot(request))
        assert stored
        parts = {name: getattr(stored, name) for name in ("url", "status", "headers", "body")}
        if file := answer.attributes.get("body_file"):  # the spider may have moved or changed it
            Path(file).write_bytes(parts.pop("body"))
            request.meta["body_file"] = file
        return answer.made_by(**parts, **answer.attributes)


def _portable(value: Any, otherwise: Any) -> Any:
    try:
        return pickle.loads(pickle.dumps(value))
    except Exception:
        return otherwise
