"""CPU time as a ratio to a peer in the same run."""

from __future__ import annotations

import unicodedata

import chardet
import charset_normalizer

from scrapy_charset import clean_text

from . import corpus
from .measuring import best_times, download, new_middleware, print_row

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
                lambda case: middleware.process_response(*download(*case)).text,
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
