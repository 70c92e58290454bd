"""Timing, child processes and tables."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.statscollectors import MemoryStatsCollector

from scrapy_charset import CharsetMiddleware
from scrapy_charset.language import model


class Usage(NamedTuple):
    output: str
    cpu: float
    megabytes: float
    wall: float


def best_times(
    functions: Sequence[Callable[[Any], object]], inputs: Sequence[Any], rounds: int = 7
) -> list[float]:
    """Each function's least CPU time over the inputs. They take turns, to share any noise."""
    best = [float("inf")] * len(functions)
    for _ in range(rounds):
        for index, function in enumerate(functions):
            forget_words()
            start = time.process_time()
            for value in inputs:
                function(value)
            best[index] = min(best[index], time.process_time() - start)
    return best


# A child inherits its parent's peak memory, so a small process stands between them.
_LAUNCHER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(code)
"""


def run_python(*arguments: object) -> Usage:
    command = [
        sys.executable,
        "-c",
        _LAUNCHER,
        sys.executable,
        "-W",
        "ignore",
        *map(str, arguments),
    ]
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    start = time.perf_counter()
    *lines, last = subprocess.check_output(command, text=True, env=environment).splitlines()
    cpu, peak = map(float, last.split())
    return Usage(
        "\n".join(lines),
        cpu,
        peak / (1024**2 if sys.platform == "darwin" else 1024),
        time.perf_counter() - start,
    )


def new_crawler(**settings: object) -> Crawler:
    crawler = Crawler(Spider, settings)
    crawler.stats = MemoryStatsCollector(crawler)
    return crawler


def new_middleware(**settings: object) -> CharsetMiddleware:
    return CharsetMiddleware.from_crawler(new_crawler(**settings))


def download(url: str, content_type: str, body: bytes) -> tuple[Request, Response]:
    cls = responsetypes.from_content_type(content_type)
    return Request(url), cls(url, headers={"Content-Type": content_type}, body=body)


def read(middleware: CharsetMiddleware, url: str, content_type: str, body: bytes) -> str:
    response = middleware.process_response(*download(url, content_type, body))
    assert isinstance(response, Response)
    return response.text


def forget_words() -> None:
    """Inputs are repeated, so the model's cache of common words would flatter it."""
    model._short_score.cache_clear()


def print_row(*cells: object, heading: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if heading:
        print("|" + " --- |" * len(cells))
