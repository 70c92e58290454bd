"""Counting the lines of the project that a run reaches.

A pipeline that saves only what is new takes another path once the crawl has saved it, and returns
the same items. Then no replay reaches the code that the plugin may break.
"""

from __future__ import annotations

import linecache
import re
import sys
import threading
from collections import Counter
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

import scrapy
from itemadapter import ItemAdapter

from .errors import is_of_interest, short_path
from .runs import Outcome, SourceLine, Trace

# A line that ran less often, or for a smaller share of the pages and items, only sets things up.
_FEWEST_TIMES, _LEAST_SHARE = 2, 0.25
_MOST_STEPS = 200_000  # in one function. One that computes so much is left to run at full speed


def count_lines(trace: Trace, spider: type) -> None:
    """From now on, also in threads that start later."""
    steps: Counter[CodeType] = Counter()
    package, libraries = spider.__module__.partition(".")[0], Path(scrapy.__file__).parents[1]
    # Callbacks take other paths when pages come in another order, so they only get a note.
    members = (member for cls in spider.__mro__ for member in vars(cls).values())
    callbacks = {member.__code__ for member in members if isinstance(member, FunctionType)}

    @cache
    def is_the_projects(file: str, module: str) -> bool:
        is_installed = re.search(r"^<|-packages\b", file) or Path(file).is_relative_to(libraries)
        return module.partition(".")[0] == package or (is_of_interest(file) and not is_installed)

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        is_counted = is_the_projects(code.co_filename, module)
        return on_line if is_counted and steps[code] < _MOST_STEPS else None

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        line = SourceLine(code.co_filename, code.co_firstlineno, frame.f_lineno)
        steps[code] += 1
        if steps[code] >= _MOST_STEPS:
            frame.f_trace_lines = False
            trace.given_up.add(line.function)
        elif event == "line":
            trace.counts[line] += 1
            if trace.counts[line] == 1 and code not in callbacks and _names_an_item(frame):
                trace.with_item.add(line)
        return on_line

    threading.settrace(on_call)
    sys.settrace(on_call)


def _names_an_item(frame: FrameType) -> bool:
    source = linecache.getline(frame.f_code.co_filename, frame.f_lineno, frame.f_globals)
    # Not `isinstance`, which would wake a lazy object.
    kinds = (type(frame.f_locals.get(name)) for name in re.findall(r"(?<![.\w])\w+", source))
    return any(issubclass(kind, ItemAdapter) or ItemAdapter.is_item_class(kind) for kind in kinds)


def passed_over(crawl: Outcome, replay: Outcome) -> list[SourceLine]:
    """Lines that the crawl ran often, and a replay never, though it ran their function."""
    seen, again = crawl.trace, replay.trace
    least = max(_FEWEST_TIMES, _LEAST_SHARE * min(crawl.pages, crawl.items))
    functions = {line.function for line in again.counts} - again.given_up
    often = (line for line, count in seen.counts.items() if count >= least)
    return [line for line in often if line.function in functions and line not in again.counts]


def describe(line: SourceLine) -> str:
    return f"line {line.number} of {short_path(line.file)} ran only in the crawl"
