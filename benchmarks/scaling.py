"""Time and memory on hostile input of growing size."""

from __future__ import annotations

import gc
import gzip
import io
import logging
import random
import resource
import sys
from collections.abc import Callable
from functools import partial

from .measuring import best_times, download, new_middleware, print_row, read, run_python


def _repeated(unit: bytes) -> Callable[[int], bytes]:
    return lambda size: unit * (size // len(unit))


def _random_letters(size: int) -> bytes:
    return random.Random(0).randbytes(size).translate(bytes(max(b, 0x20) for b in range(256)))


def _distinct_words(size: int) -> bytes:
    pairs = (b"caf\xc3\xa9%d caf\xe9%d " % (n, n) for n in range(size // 22))
    return b"".join(pairs)


_RUSSIAN, _CHINESE = "<p>Доставка по городу</p>", "<p>欢迎光临我们的商店</p>"
BODIES: dict[str, Callable[[int], bytes]] = {
    "random bytes": lambda size: random.Random(0).randbytes(size),
    "random bytes without controls": _random_letters,
    "unclosed tags": _repeated(b'<meta a="\xe9<!--<script '),
    "valid and invalid bytes in turn": _repeated(b"\xc3\xa9\xff"),
    "UTF-8 and legacy words in turn": _repeated(b"caf\xc3\xa9 caf\xe9 "),
    "the same, all different": _distinct_words,
    "UTF-8 and windows-1251 in turn": _repeated(_RUSSIAN.encode() + _RUSSIAN.encode("cp1251")),
    "UTF-8 and GBK in turn": _repeated(_CHINESE.encode() + _CHINESE.encode("gbk")),
    "mixed words, gzipped": lambda size: gzip.compress(_repeated(b"caf\xc3\xa9 caf\xe9 ")(size)),
    "many small gzip members": lambda size: gzip.compress(b"caf\xc3\xa9") * (size // 150),
    "ASCII with two such words": lambda size: (
        _repeated(b"<p>plain text</p>")(size) + b"\xc3\xa9 caf\xe9 "
    ),
}
MEMORY_CAP = 1024 * 1024 * 1024


def bodies() -> None:
    print_row("body", "1 MB", "30 MB", "50 MB", "peak memory", heading=True)
    for name in BODIES:
        runs = [run_python("-m", __name__, name, size) for size in (1, 30, 50)]
        print_row(name, *(run.output for run in runs), f"{max(r.megabytes for r in runs):.0f} MB")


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


def _plainly(body: bytes) -> str:
    if body.startswith(b"\x1f\x8b\x08"):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read()
    return body.decode("utf-8", "replace")


def _read(name: str, megabytes: str) -> None:
    logging.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    middleware = new_middleware()
    plugin = partial(read, middleware, "http://example.com/", "text/html; charset=utf-8")
    plugin(BODIES[name](10_000))  # loads the model
    ours, plain = best_times([plugin, _plainly], [BODIES[name](int(megabytes) * 1_000_000)], 2)
    print(f"{ours:.2f} s, {ours / plain:.0f}x")


if __name__ == "__main__":
    _read(*sys.argv[1:])
