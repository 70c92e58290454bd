"""How often the text is exactly right, beside the alternatives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

import chardet
import charset_normalizer
import ftfy

from scrapy_charset import repair_text

from . import corpus
from .corpus import Case, misread
from .measuring import download, new_middleware, print_row


def _percent(results: list[bool]) -> str:
    return f"{100 * sum(results) / len(results):.2f}%"


def _with_chardet(case: Case) -> str:
    return case.body.decode(chardet.detect(case.body)["encoding"] or "utf-8", "replace")


def pages() -> None:
    middleware = new_middleware()
    readers: dict[str, Callable[[Case], str]] = {
        "scrapy-charset": lambda case: middleware.process_response(*download(*case[1:4])).text,
        "stock Scrapy": lambda case: download(*case[1:4])[1].text,
        "charset-normalizer": lambda case: str(charset_normalizer.from_bytes(case.body).best()),
        "chardet": _with_chardet,
    }
    rows: dict[str, list[list[bool]]] = defaultdict(list)
    for page in corpus.pages():
        for case in corpus.cases(page):
            rows[case.scenario].append([read(case) == case.truth for read in readers.values()])
    rows["all"] = [result for results in rows.values() for result in results]
    print_row("server's behaviour", "pages", *readers, heading=True)
    for scenario, results in rows.items():
        print_row(scenario, len(results), *(_percent(list(c)) for c in zip(*results, strict=True)))


def strings() -> None:
    kinds: dict[str, Callable[[str], str]] = {
        "correct, to be left alone": lambda text: text,
        "read as Latin-1": lambda text: misread(text, "latin-1"),
        "read as windows-1252": lambda text: misread(text, "cp1252"),
        "the same, twice": lambda text: misread(misread(text, "cp1252"), "cp1252"),
        "the same, no-break spaces lost": lambda text: misread(text, "cp1252").replace("\xa0", " "),
        "read as windows-1250": lambda text: misread(text, "cp1250"),
        "read as windows-1251": lambda text: misread(text, "cp1251"),
        "read as MacRoman": lambda text: misread(text, "mac-roman"),
    }
    sample = corpus.catalog()[::3]
    texts = sample + [text.upper() for text in sample[::5]]
    print_row(f"{len(texts)} strings", "repair_text", "ftfy.fix_encoding", heading=True)
    for kind, garble in kinds.items():
        pairs = [(garble(text), text) for text in texts]
        scores = (
            _percent([repair(garbled) == text for garbled, text in pairs])
            for repair in (repair_text, ftfy.fix_encoding)
        )
        print_row(kind, *scores)
