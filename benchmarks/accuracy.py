"""How often the text is exactly right, beside the alternatives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import chardet
import charset_normalizer
import ftfy

from scrapy_charset import decode, repair_text

from . import corpus
from .corpus import Case, misread
from .measuring import download, new_middleware, print_row, read

_TRIMMINGS = ("{}\xa0€\xa01,20", "{}\xa0£6.50", "«\xa0{}\xa0»", "„{}“", "{}™", "{}\xa0½", "{}…")


def _percent(results: list[bool]) -> str:
    return f"{100 * sum(results) / len(results):.2f}%"


def _with_chardet(case: Case) -> str:
    return case.body.decode(chardet.detect(case.body)["encoding"] or "utf-8", "replace")


def pages() -> None:
    middleware = new_middleware()
    readers: dict[str, Callable[[Case], str]] = {
        "scrapy-charset": lambda case: read(middleware, *case[1:4]),
        "stock Scrapy": lambda case: download(*case[1:4])[1].text,
        "charset-normalizer": lambda case: str(charset_normalizer.from_bytes(case.body).best()),
        "chardet": _with_chardet,
    }
    rows: dict[str, list[list[bool]]] = defaultdict(list)
    for page in corpus.pages():
        for case in corpus.cases(page):
            rows[case.scenario].append([reader(case) == case.truth for reader in readers.values()])
    rows["all"] = [result for results in rows.values() for result in results]
    print_row("server's behaviour", "pages", *readers, heading=True)
    for scenario, results in rows.items():
        print_row(scenario, len(results), *(_percent(list(c)) for c in zip(*results, strict=True)))


def confidence() -> None:
    """On single words too, since longer pages are seldom in doubt."""
    bands: dict[float, list[bool]] = {floor: [] for floor in (0.99, 0.9, 0.7, 0.5, 0.0)}
    for page in [*corpus.pages(), *corpus.one_word_pages()]:
        for case in corpus.cases(page):
            decoded = decode(case.body, case.content_type, url=case.url)
            floor = next(floor for floor in bands if decoded.confidence >= floor)
            bands[floor].append(decoded.text == case.truth)
    print_row("confidence from", "pages", "right", heading=True)
    for floor, results in bands.items():
        print_row(floor, len(results), _percent(results) if results else "")


def strings() -> None:
    sample = corpus.catalog()[::6]
    texts = sample + [text.upper() for text in sample[::5]]
    typeset = [_TRIMMINGS[n % len(_TRIMMINGS)].format(text) for n, text in enumerate(texts)]

    def garbled(garble: Callable[[str], str]) -> list[tuple[str, str]]:
        pairs = ((garble(text), text) for text in texts)
        return [(given, text) for given, text in pairs if "\ufffd" not in given]

    def as_western(text: str) -> str:
        return misread(text, "cp1252")

    def legacy(read_as: str, *codecs: str) -> list[tuple[str, str]]:
        return [
            (given, text)
            for locale, (_, usual) in corpus.LOCALES.items()
            for codec in usual.split()
            for text in (corpus.encodable(locale, codec)[::6] if codec in codecs else ())
            if (given := misread(text, read_as, codec)) != text
        ]

    kinds = {
        "correct, to be left alone": [(text, text) for text in texts],
        "the same, typeset with prices and signs": [(text, text) for text in typeset],
        "UTF-8 read as windows-1252": garbled(as_western),
        "the same, twice": garbled(lambda text: as_western(as_western(text))),
        "the same, no-break spaces lost": garbled(
            lambda text: as_western(text).replace("\xa0", " ")
        ),
        **{
            f"UTF-8 read as {name}": garbled(partial(misread, codec=name))
            for name in (
                "windows-1250",
                "windows-1251",
                "ISO-8859-2",
                "MacRoman",
                "cp437",
                "KOI8-R",
            )
        },
        "UTF-8 read as GBK": garbled(lambda text: text.encode().decode("gbk", "replace")),
        "Cyrillic, Greek, Hebrew, Arabic, Thai read as windows-1252": legacy(
            "cp1252", "cp1251", "koi8-r", "cp1253", "iso-8859-7", "cp1255", "cp1256", "tis-620"
        ),
        "Chinese, Japanese, Korean read as windows-1252": legacy(
            "cp1252", "gbk", "big5", "shift_jis", "euc-jp", "euc-kr"
        ),
        "Turkish, Central European, Baltic read as windows-1252": legacy(
            "cp1252", "cp1250", "iso-8859-2", "cp1254", "cp1257"
        ),
        "KOI8-R read as windows-1251": legacy("cp1251", "koi8-r"),
        "Western text read as windows-1251": legacy("cp1251", "cp1252"),
        "Western text read as MacRoman": legacy("mac_roman", "cp1252"),
        "MacRoman read as windows-1252": [
            (misread(text, "cp1252", "mac_roman"), text)
            for _, text in legacy("cp1251", "cp1252")
            if text.encode("mac_roman", "ignore").decode("mac_roman") == text
        ],
        "windows-1251 read as cp866": legacy("cp866", "cp1251"),
    }
    print_row(
        "kind", "strings", "repair_text", "changed wrongly", "ftfy", "changed wrongly", heading=True
    )
    for kind, pairs in kinds.items():
        cells = []
        for repair in (repair_text, ftfy.fix_encoding):
            results = [(repair(given), given, text) for given, text in pairs]
            cells.append(_percent([got == text for got, _, text in results]))
            cells.append(_percent([got not in (given, text) for got, given, text in results]))
        print_row(kind, len(pairs), *cells)
