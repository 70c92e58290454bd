"""Which response an item came from, on its way from the last spider middleware to the pipeline."""

from __future__ import annotations

import weakref
from typing import Any

from scrapy.http import Response

# Items go straight on, so only those that an earlier pipeline dropped or swapped pile up.
_MOST_WAITING = 1000
# The item is held so that its id stays unique. The last part is its label.
_Origin = tuple[Any, "weakref.ref[Response]", str | None]


class Origins:
    def __init__(self) -> None:
        self._waiting: dict[int, list[_Origin]] = {}

    def add(self, item: Any, response: Response, label: str | None) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        queue = self._waiting.setdefault(id(item), [])  # a spider may yield one object many times
        queue.append((item, weakref.ref(response), label))
        del queue[:-_MOST_WAITING]

    def pop(self, item: Any) -> tuple[Response | None, str | None]:
        """The response, and the label that it gave the item."""
        if not (queue := self._waiting.get(id(item))):
            return None, None
        if len(queue) == 1:
            del self._waiting[id(item)]
        _, response, label = queue.pop(0)
        return response(), label
