"""CPU time as a ratio to a peer in the same run."""

from __future__ import annotations

import statistics
import unicodedata

import chardet
import charset_normalizer
import ftfy
import plsfix

from scrapy_charset import clean_text

from . import corpus, real
from .measuring import best_times, download, new_middleware, print_row, read, run_python

_NAIVE = str.maketrans({"\xa0": " ", "\u200b": "", "\ufeff": ""})
# Walloon, Friulian, Crimean Tatar, Sardinian, Kabyle, Wolof, Bashkir, Pashto, Odia, Dzongkha
_UNKNOWN_LANGUAGES = "wa fur crh sc kab wo ba ps or dz".split()  # noqa: SIM905


def run() -> None:
    middleware = new_middleware()
    large = [page for page in corpus.pages() if page.phrases == max(corpus.PHRASES_PER_PAGE)]
    cases = [case for page in large for case in corpus.cases(page)]
    size = sum(len(case.body) for case in cases) // len(cases) // 1000
    print_row(
        f"pages of {size} KB", "scrapy-charset", "charset-normalizer", "chardet", heading=True
    )
    for scenario in ("honest UTF-8", "honest legacy", "undeclared"):
        inputs = [case[1:4] for case in cases if case.scenario == scenario]
        stock, ours = best_times(
            [
                lambda case: download(*case)[1].text,
                lambda case: read(middleware, *case),
            ],
            inputs,
            rounds=15,
        )
        peers = best_times(
            [
                lambda case: str(charset_normalizer.from_bytes(download(*case)[1].body).best()),
                lambda case: chardet.detect(download(*case)[1].body),
            ],
            inputs,
            rounds=2,
        )
        print_row(scenario, *(f"{time / stock:.2f}x" for time in (ours, *peers)))
    strings()


def strings() -> None:
    garbled = [corpus.misread(text, "cp1252") for text in corpus.catalog()[::5]]
    patchy = " ".join(
        corpus.misread(t, "cp1252") if n % 2 else t for n, t in enumerate(corpus.catalog()[::10])
    )
    unknown = [text for locale in _UNKNOWN_LANGUAGES for text in real.names_in(locale)]
    print()
    print_row("strings", "time over that of", "clean_text", "ftfy", "plsfix", heading=True)
    for name, texts, is_right in (
        ("right, from the catalogs", corpus.catalog(), True),
        ("right, in languages that the model does not know", unknown, True),
        ("right, real names of towns", real.values("countrystatecity-countries"), True),
        ("garbled", garbled, False),
        (f"one of {len(patchy):,} characters, garbled in places", [patchy], False),
    ):
        bare, *times = best_times([_tidy, clean_text, ftfy.fix_encoding, plsfix.fix_text], texts)
        peer, unit = ("a two-line cleaner", bare) if is_right else ("ftfy", times[1])
        print_row(name, peer, *(f"{time / unit:.2f}x" for time in times))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_NAIVE).strip()


_TIMED = "import time; {}; t = time.process_time(); {}; print(time.process_time() - t)"
_LOAD_ALL = (
    "from scrapy_charset.language import model; "
    "[script.score('a') for script in model.model().scripts.values()]; "
    "import scrapy_charset as c; c.decode(b'\\xe9\\xe8'); c.repair_text('\\xe8a \\u8336')"
)
_FIRST_PAGE = "from scrapy_charset import decode; decode(b'un caf\\xe9')"


def loading() -> None:
    def seconds(code: str, before: str = "pass") -> float:
        runs = (run_python("-c", _TIMED.format(before, code)) for _ in range(5))
        return statistics.median(float(run.output) for run in runs)

    scrapy = "import scrapy.cmdline"
    print_row("step", "time over that of `import scrapy.cmdline`", heading=True)
    baseline = seconds(scrapy)
    for name, code in (
        ("importing the command's entry point", "import scrapy_charset.commands"),
        ("importing `decode`, and ranking a first page", _FIRST_PAGE),
        ("loading every part of the model", _LOAD_ALL),
    ):
        print_row(name, f"{seconds(code, scrapy) / baseline:.2f}x")
    imports = "import scrapy_charset.decoding.resolve, scrapy_charset.text.clean"
    bare, loaded = (run_python("-c", code).megabytes for code in (imports, _LOAD_ALL))
    print(f"\nThe whole model in memory: {loaded - bare:.0f} MB")
