"""Downloading one URL with the project's settings, and none of its side effects."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.commands import ScrapyCommand
from scrapy.http import Response
from scrapy.settings import BaseSettings

from ..stores.errors import StoreError


def fetch(url: str, command: ScrapyCommand) -> Response:
    outcome: list[Any] = []

    class Inspector(Spider):
        name = "charset-inspect"

        @classmethod
        def update_settings(cls, settings: BaseSettings) -> None:
            for name in ("FEEDS", "FEED_URI", "ITEM_PIPELINES"):
                settings.pop(name, None)
            overrides: dict[str, Any] = {
                "FEEDS": {},
                "FEED_URI": None,
                "ITEM_PIPELINES": {},
                "CHARSET_AUDIT": False,
                "CHARSET_CHANGES_FILE": None,
                "CHARSET_REPORT_FILE": None,
                "HTTPERROR_ALLOW_ALL": True,
                "REMOTE_CONTROL_ENABLED": False,
                "TELNETCONSOLE_ENABLED": False,
            }
            settings.setdict(overrides, priority="cmdline")

        def start_requests(self) -> Iterator[Request]:  # Scrapy before 2.13
            yield request

        async def start(self) -> AsyncIterator[Request]:
            yield request

    def keep(result: Any) -> None:
        outcome.append(result)

    try:
        request = Request(url, keep, errback=keep, dont_filter=True, meta={"dont_redecode": True})
    except ValueError as error:
        raise StoreError(f"cannot fetch {url}: {error}") from None
    process = command.crawler_process
    assert process is not None
    process.crawl(Inspector)
    process.start()
    if not outcome:
        raise StoreError(f"cannot fetch {url}: the crawl did not start; -L INFO shows why")
    if not isinstance(outcome[0], Response):
        raise StoreError(f"cannot fetch {url}: {outcome[0].value!r}")
    return outcome[0]
