"""A file of JSON lines at a path or a feed URI. Nothing that goes wrong with it fails a crawl."""

from __future__ import annotations

import inspect
import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred

from .. import compat
from ..printable import printable
from ..values import SettingError
from .stats import count

logger = logging.getLogger(__name__)

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+)://|(stdout):")
_PARAMETER = re.compile(r"%\(([^)]+)\)[-#0 +]*\d*(?:\.\d+)?[diouxXeEfFgGcrsa]")
# Greedy, since secret keys hold slashes and passwords hold at signs.
_CREDENTIALS = re.compile(r"(?<=://)([^:/]*)(?::(.*))?@", re.DOTALL)
_SECRET_SETTINGS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class LineFile:
    def __init__(
        self,
        crawler: Crawler,
        setting: str,
        target: str,
        first_line: Callable[[], dict[str, Any]] | None = None,
        last_line: Callable[[str], dict[str, Any]] | None = None,
    ) -> None:
        """*last_line* is given the finish reason."""
        self._crawler, self._setting, self._target = crawler, setting, target
        self._first_line, self._last_line = first_line, last_line
        self._storage: Any = None
        self._opening: Any = None
        self._file: IO[bytes] | None = None
        self._is_open = False
        try:
            if _SCHEME.match(target):
                self._build_storage(_PARAMETER.sub("x", target))  # only to see that it can be
            elif not _PARAMETER.search(target):
                self._file = _open_for_appending(target)
        except Exception as error:
            accepted = f"a file or a feed URI that can be written ({self._redact(str(error))})"
            raise SettingError(setting, self._redact(target), accepted) from None
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    def write(self, line: dict[str, Any]) -> None:
        if not self._is_open:
            self._open()
        if self._file:
            try:
                self._file.write(json.dumps(line).encode() + b"\n")
            except OSError as error:  # a full disk ends the file, not the crawl
                self._fail("written any further", error)

    def _build_storage(self, uri: str) -> Any:
        match = _SCHEME.match(uri)
        assert match
        scheme = (match[1] or match[2]).lower()
        if not (storage := self._crawler.settings.getwithbase("FEED_STORAGES").get(scheme)):
            raise ValueError(f"FEED_STORAGES has no {scheme!r}")
        return compat.build_storage(load_object(storage), self._crawler, uri)

    def _open(self) -> None:
        """Once the spider is there, since the URI may name its attributes."""
        if self._is_open:
            return
        self._is_open = True
        if not self._file:
            self._open_target()
        if self._first_line:
            self.write(self._first_line())

    def _open_target(self) -> None:
        try:
            target = self._expand()
            if _SCHEME.match(target):
                self._storage = self._build_storage(target)
                opened = self._storage.open(self._crawler.spider)
                if inspect.isawaitable(opened):  # from Scrapy 2.20. Lines cannot wait for it
                    self._opening, opened = opened, TemporaryFile()  # noqa: SIM115
                self._file = opened
            else:
                self._file = _open_for_appending(target)
        except Exception as error:
            self._fail("opened", error)

    def _expand(self) -> str:
        if not _PARAMETER.search(self._target):
            return self._target
        spider, now = self._crawler.spider, datetime.now(tz=timezone.utc)
        function = self._crawler.settings.get("FEED_URI_PARAMS")
        # Reading an attribute can run the spider's code, so all are read only for the function.
        names = {*_PARAMETER.findall(self._target), *(dir(spider) if function else ())}
        values = {name: getattr(spider, name) for name in names if hasattr(spider, name)}
        values["time"] = now.replace(microsecond=0).isoformat().replace(":", "-")
        values |= {"batch_time": now.isoformat().replace(":", "-"), "batch_id": 1}
        if function:
            values = load_object(function)(values, spider) or values
        return _PARAMETER.sub(lambda match: match[0] % values, self._target)

    async def _close(self, reason: str) -> None:
        if self._last_line:
            self.write(self._last_line(str(reason)))
        if not self._file:
            return
        try:
            if self._opening:
                with self._file as lines:
                    self._file = opened = await _result_of(self._opening)
                    lines.seek(0)
                    copyfileobj(lines, opened)
            await _result_of(
                self._storage.store(self._file) if self._storage else self._file.close()
            )
            self._file = None
        except Exception as error:
            self._fail("stored", error)

    def _fail(self, what: str, error: Exception) -> None:
        count(self._crawler, "errors")
        # No traceback: its messages may quote credentials.
        message = (
            f"{self._setting} {self._target} cannot be {what}: {type(error).__name__}: {error}"
        )
        logger.error("%s", printable(self._redact(message), 1000))
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._file = None

    def _redact(self, text: str) -> str:
        secrets = [self._crawler.settings.get(name) for name in _SECRET_SETTINGS]
        if credentials := _CREDENTIALS.search(self._target):
            text = text.replace(credentials[0], "***@")
            secrets += [*credentials.groups(), unquote(credentials[2] or "")]
        for secret in sorted(map(str, filter(None, secrets)), key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        return text


async def _result_of(call: Any) -> Any:
    if isinstance(call, Deferred):
        return await maybe_deferred_to_future(call)
    return await call if inspect.isawaitable(call) else call


def _open_for_appending(path: str) -> IO[bytes]:
    """Unbuffered, so that a killed job loses nothing and jobs can share a file."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    file = open(path, "a+b", buffering=0)  # noqa: SIM115
    if file.seekable() and file.seek(0, os.SEEK_END):
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":
            file.write(b"\n")
    return file
