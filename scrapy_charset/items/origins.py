"""Which response an item came from, on its way from the last spider middleware to the pipeline."""

from __future__ import annotations

import weakref
from collections import Counter
from typing import Any

from scrapy import signals
from scrapy.http import Response
from scrapy.signalmanager import SignalManager

from .. import compat

# Items that an earlier pipeline dropped or swapped never arrive. So many are held without a look.
_FEW = 1000
# Scrapy works on 5 MB of responses at once, and counts each as at least a kilobyte.
_MOST_BYTES, _SMALLEST_RESPONSE = 32 * 1024 * 1024, 1024
_MOST_OF_ONE_OBJECT = 100_000
# The item is held so that its id stays unique. The last part is its label.
_Origin = tuple[Any, "weakref.ref[Response]", str | None]


class Origins:
    def __init__(self, concurrent_items: int) -> None:
        self._waiting: dict[int, list[_Origin]] = {}
        self._room = _FEW
        # Scrapy reads ahead of the pipelines, by up to three times CONCURRENT_ITEMS a response.
        self._most_a_response = max(_FEW, 4 * concurrent_items)
        self._unfinished: weakref.WeakKeyDictionary[Response, int] | None = None

    def expect_strays(self, manager: SignalManager) -> None:
        """A stray may hold its response, and Scrapy 2.20 pauses while too many are alive."""
        self._unfinished = weakref.WeakKeyDictionary()
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            manager.connect(self._finish_item, signal)

    def add(self, item: Any, response: Response, label: str | None) -> None:
        if self._unfinished is not None:
            self._unfinished[response] = self._unfinished.get(response, 0) + 1
        if len(self._waiting) >= self._room:
            self._forget_strays()
        queue = self._waiting.setdefault(id(item), [])  # a spider may yield one object many times
        queue.append((item, weakref.ref(response), label))
        del queue[:-_MOST_OF_ONE_OBJECT]

    def pop(self, item: Any) -> tuple[Response | None, str | None]:
        """The response, and the label that it gave the item."""
        if not (queue := self._waiting.get(id(item))):
            return None, None
        if len(queue) == 1:
            del self._waiting[id(item)]
        _, response, label = queue.pop(0)
        return response(), label

    def _finish_item(self, response: object) -> None:
        """Once none of a response's items is on its way, any that still waits is a stray."""
        if not (self._unfinished and isinstance(response, Response)):
            return
        if (left := self._unfinished.pop(response, 1) - 1) > 0:
            self._unfinished[response] = left
            return
        self._waiting = {
            key: others
            for key, queue in self._waiting.items()
            if (others := [origin for origin in queue if origin[1]() is not response])
        }

    def _forget_strays(self) -> None:
        """Keep the newest items, as many as can still be on their way."""
        kept: list[int] = []
        counts: Counter[Response] = Counter()
        size = 0
        for key, queue in reversed(self._waiting.items()):
            if (response := queue[-1][1]()) is None:
                continue
            if response not in counts:
                if size > _MOST_BYTES and len(kept) >= _FEW:  # items may hold their responses
                    break
                size += max(len(compat.body_in_memory(response)), _SMALLEST_RESPONSE)
            counts[response] += 1
            if counts[response] <= self._most_a_response:
                kept.append(key)
        self._waiting = {key: self._waiting[key] for key in reversed(kept)}
        self._room = len(kept) + max(_FEW, len(kept) // 2)
