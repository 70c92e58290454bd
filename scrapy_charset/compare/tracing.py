"""Counting the lines that a spider and its pipelines run.

One that saves only what is new takes another path once the crawl has saved it, and returns the
same items. Then no replay reaches the code that the plugin may break.
"""

from __future__ import annotations

import inspect
import sys
import threading
from collections import Counter
from collections.abc import Iterable
from types import FrameType
from typing import Any

from .errors import short_path
from .runs import Outcome

# A line that ran less often, or for a smaller share of the pages and items, only sets things up.
_FEWEST_TIMES, _LEAST_SHARE = 2, 0.25
_NOT_THE_PROJECTS = {"builtins", "scrapy", "scrapy_charset"}


def count_lines(classes: Iterable[type], counts: Counter[tuple[str, int]]) -> None:
    """From now on: in their methods, and in what those call in the same packages."""
    own = [
        c for cls in classes for c in cls.__mro__ if _package(c.__module__) not in _NOT_THE_PROJECTS
    ]
    packages = {_package(cls.__module__) for cls in own}
    members = (member for cls in own for member in vars(cls).values() if inspect.isroutine(member))
    methods = {getattr(inspect.unwrap(member), "__code__", None) for member in members}

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            counts[frame.f_code.co_filename, frame.f_lineno] += 1
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if _package(frame.f_globals.get("__name__")) not in packages:
            return None
        is_called_by_one = frame.f_back is not None and frame.f_back.f_trace is on_line
        return on_line if is_called_by_one or frame.f_code in methods else None

    threading.settrace(on_call)
    sys.settrace(on_call)


def other_path(crawl: Outcome, replay: Outcome) -> str | None:
    """Names a line that ran often in one of them, and never in the other."""
    least = max(_FEWEST_TIMES, _LEAST_SHARE * min(crawl.pages, crawl.items))
    for one, other, name in ((crawl, replay, "the crawl"), (replay, crawl, "a replay")):
        for (file, line), count in one.lines.items():
            if count >= least and not other.lines[file, line]:
                return f"line {line} of {short_path(file)} ran only in {name}"
    return None


def _package(module: object) -> str:
    return str(module).partition(".")[0]
