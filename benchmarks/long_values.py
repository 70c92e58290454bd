"""Time and memory for one value, or one page, of a million characters."""

from __future__ import annotations

import logging
import random
import sys
import time
from collections.abc import Callable

from scrapy_charset import CharsetPipeline, clean_text
from scrapy_charset.language.model import score

from . import corpus
from .corpus import misread
from .measuring import new_crawler, new_middleware, print_row, read, run_python

SIZE = 1_000_000
Garble = Callable[[int, str], str]


def _as(read_as: str, written: str = "utf-8") -> Garble:
    return lambda _, text: misread(text, read_as, written)


def _then(change: Callable[[str], str]) -> Garble:
    return lambda _, text: change(misread(text, "cp1252"))


def _as_gbk(_: int, text: str) -> str:
    return text.encode().decode("gbk", "replace")


def _in_places(garble: Garble) -> Garble:
    return lambda index, text: garble(index, text) if index % 2 else text


def _random(alphabet: str) -> Garble:
    return lambda index, _: "".join(random.Random(index).choices(alphabet, k=12))


# The language and its legacy encoding, what joins the phrases, and what is done to each.
KINDS: dict[str, tuple[str, str, str, Garble]] = {
    "plain mojibake": ("fr", "cp1252", " ", _as("cp1252")),
    "garbled twice": ("ru", "cp1251", " ", lambda _, t: misread(misread(t, "cp1252"), "cp1252")),
    "garbled in places": ("fr", "cp1252", " ", _in_places(_as("cp1252"))),
    "the same, without spaces": ("zh_Hans", "gbk", "", _in_places(_as("cp1252"))),
    "no-break spaces lost": ("ru", "cp1251", " ", _then(lambda text: " ".join(text.split()))),
    "the same, in Chinese": ("zh_Hans", "gbk", "", _then(lambda text: " ".join(text.split()))),
    "garbled, then lower-cased": ("ru", "cp1251", " ", _then(str.lower)),
    "UTF-8 as GBK, with bytes lost": ("zh_Hans", "gbk", " ", _as_gbk),
    "UTF-8 as windows-1251": ("ru", "cp1251", " ", _as("cp1251")),
    "legacy garble": ("ru", "cp1251", " ", _as("cp1252", "cp1251")),
    "the same, in places": ("pl", "cp1250", " ", _in_places(_as("cp1252", "cp1250"))),
    "right Icelandic, which looks garbled": ("is_IS", "cp1252", " ", lambda _, text: text),
    "random letters and signs": ("fr", "cp1252", " ", _random(bytes(range(160, 256)).decode("l1"))),
    "random Cyrillic": ("fr", "cp1252", " ", _random(bytes(range(192, 256)).decode("cp1251"))),
    "random bytes": ("fr", "cp1252", "", _random(bytes(range(256)).decode("l1"))),
    "combining marks": ("fr", "cp1252", "", _random("\u0301\u0316")),
    "invisible characters": ("fr", "cp1252", "", _random("ab\u200d\u200b\ufe0f")),
}
WAYS = ("clean_text", "an audit", "CHARSET_REPAIR_PAGES")


def run() -> None:
    print_row("a million characters", *WAYS, "peak memory", heading=True)
    plain = None
    for kind in KINDS:
        runs = [run_python("-m", __name__, kind, way) for way in WAYS]
        times = [float(run.output) for run in runs]
        plain = plain or times
        cells = (
            f"{ours:.2f} s, {ours / unit:.1f}x" for ours, unit in zip(times, plain, strict=True)
        )
        print_row(kind, *cells, f"{max(run.megabytes for run in runs):.0f} MB")


def _phrases(kind: str) -> list[str]:
    """Each is numbered, so that no two are alike."""
    locale, codec, _, garble = KINDS[kind]
    usable, chance = corpus.encodable(locale, codec), random.Random(0)
    phrases: list[str] = []
    size = 0
    while size < SIZE:
        phrases.append(f"{len(phrases)}{garble(len(phrases), chance.choice(usable))}")
        size += len(phrases[-1]) + 1
    return phrases


def _measure(kind: str, way: str) -> None:
    logging.disable()
    pipeline = CharsetPipeline.from_crawler(new_crawler(CHARSET_AUDIT=True))
    middleware = new_middleware(CHARSET_REPAIR_PAGES=True)

    def clean(text: str) -> None:
        if way == "clean_text":
            clean_text(text)
        elif way == "an audit":
            pipeline.process_item({"text": text})
        else:
            read(middleware, "http://example.com/", "text/html; charset=utf-8", text.encode())

    is_page = way == "CHARSET_REPAIR_PAGES"
    text = "<p>" * is_page + ("<p>" if is_page else KINDS[kind][2]).join(_phrases(kind))
    # Loading the model is no part of the work. Plain mojibake may need it only further on.
    score(["latin"])
    clean(text[:2000])
    start = time.process_time()
    clean(text)
    print(time.process_time() - start)


if __name__ == "__main__":
    _measure(*sys.argv[1:])
