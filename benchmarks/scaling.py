"""Time and memory on hostile input of growing size."""

from __future__ import annotations

import gc
import logging
import random
import sys
import time
from collections.abc import Callable

from scrapy_charset import clean_text

from .measuring import best_times, download, new_middleware, print_row, run_python


def _repeated(unit: bytes) -> Callable[[int], bytes]:
    return lambda size: unit * (size // len(unit))


def _random_letters(size: int) -> bytes:
    return random.Random(0).randbytes(size).translate(bytes(max(b, 0x20) for b in range(256)))


BODIES = {
    "random bytes": lambda size: random.Random(0).randbytes(size),
    "random bytes without controls": _random_letters,
    "unclosed tags": _repeated(b'<meta a="\xe9<!--<script '),
    "valid and invalid bytes in turn": _repeated(b"\xc3\xa9\xff"),
    "UTF-8 and legacy words in turn": _repeated(b"caf\xc3\xa9 caf\xe9 "),
}
STRINGS = {
    "combining marks": "\u0301\u0316",
    "mojibake": "cafÃ© ",
    "one unbroken run of mojibake": "Ð°",
    "near-mojibake": "NESTLÉ™ Ні ",
    "invisible characters": "a\u200d\u200b\ufe0f",
}


def bodies() -> None:
    print_row("body", "1 MB", "10 MB", "50 MB", "peak memory over stock's", heading=True)
    for name in BODIES:
        runs = [run_python("-m", __name__, name, size, "plugin") for size in (1, 10, 50)]
        stock = run_python("-m", __name__, name, 50, "stock")
        times = (f"{float(run.output):.2f} s" for run in runs)
        print_row(name, *times, f"{runs[-1].megabytes / stock.megabytes:.1f}x")


def strings() -> None:
    print_row("string", "time for 10 times the length", heading=True)
    for name, unit in STRINGS.items():
        short, long = (best_times([clean_text], [unit * n], 3)[0] for n in (10_000, 100_000))
        print_row(name, f"{long / short:.1f}x")


def hosts() -> None:
    logging.disable()
    middleware = new_middleware()
    print_row("responses, each from a new host", "live Python memory blocks", heading=True)
    for host in range(1, 100_001):
        content_type, body = "text/html; charset=latin1", "café, café".encode()[:-1]
        middleware.process_response(*download(f"http://host{host}.test/", content_type, body))
        if host in (10_000, 50_000, 100_000):
            gc.collect()
            print_row(host, sys.getallocatedblocks())


def _read(name: str, megabytes: str, mode: str) -> None:
    logging.disable()
    body = BODIES[name](int(megabytes) * 1_000_000)
    request, response = download("http://example.com/", "text/html; charset=utf-8", body)
    middleware = new_middleware()
    start = time.process_time()
    if mode == "plugin":
        response = middleware.process_response(request, response)
        assert "charset" in request.meta
    assert response.text
    print(time.process_time() - start)


if __name__ == "__main__":
    _read(*sys.argv[1:])
