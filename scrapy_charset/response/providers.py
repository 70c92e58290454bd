"""Giving scrapy-poet's callbacks the verdict on a page that a provider downloaded for them.

Such a callback gets an empty `DummyResponse`. The provider sends a request of its own for the
same URL, after the dummy has passed our middleware.
"""

from __future__ import annotations

from weakref import WeakSet

from scrapy import Request
from scrapy.http import Response


class WaitingCallbacks:
    def __init__(self) -> None:
        self._requests: WeakSet[Request] = WeakSet()

    def note(self, request: Request, response: Response) -> None:
        if type(response).__name__ == "DummyResponse":
            self._requests.add(request)

    def for_download(self, download: Request) -> list[Request]:
        url = download.meta.get("redirect_urls", [download.url])[0]
        return [request for request in self._requests if request.url == url]
