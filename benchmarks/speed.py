"""CPU time as a ratio to a peer in the same run."""

from __future__ import annotations

import statistics
import unicodedata

import chardet
import charset_normalizer
import ftfy

from scrapy_charset import clean_text

from . import corpus
from .measuring import best_times, download, new_middleware, print_row, read, run_python

_NAIVE = str.maketrans({"\xa0": " ", "\u200b": "", "\ufeff": ""})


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
    naive, ours = best_times(
        [lambda text: unicodedata.normalize("NFC", text).translate(_NAIVE).strip(), clean_text],
        corpus.catalog(),
    )
    print(f"\nclean_text over normalize-translate-strip: {ours / naive:.2f}x")
    garbled = [corpus.misread(text, "cp1252") for text in corpus.catalog()[::5]]
    theirs, ours = best_times([ftfy.fix_encoding, clean_text], garbled)
    print(f"clean_text over ftfy.fix_encoding, on garbled strings: {ours / theirs:.2f}x")


_TIMED = "import time; {}; t = time.process_time(); {}; print(time.process_time() - t)"
_LOAD_ALL = (
    "from scrapy_charset.language import model, screen; "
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
