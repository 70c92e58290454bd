"""The screen only spares work: here everything is ranked without it, and each difference is listed.

After a change, store them with `python -m tests.test_screen` and read the diff.
"""

import json
from itertools import chain, islice
from pathlib import Path

import pytest

from scrapy_charset import decode, repair_text
from scrapy_charset.decoding import rank, resolve
from scrapy_charset.language.languages import ENCODINGS
from scrapy_charset.text import ranking, repair, screening
from scrapy_charset.text.misreadings import table

from . import test_accuracy
from .samples import labelled
from .test_cases import PAGES, STRINGS, served

DIFFERENCES = Path(__file__).parent / "cases/screen.json"


def strings():
    texts = [
        *(given for given, _ in STRINGS["repaired"].values()),
        *STRINGS["left_alone"].values(),
        *STRINGS["suspect"].values(),
        *(given for _, given, _ in islice(test_accuracy.strings(), 0, None, 61)),
    ]
    screened = {text: repair_text(text) for text in texts}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repair, "may_be_garbled", lambda text: True)
        patch.setattr(repair, "plainly_western", lambda text: None)
        patch.setattr(screening.Screened, "likely", lambda self: list(table()))
        patch.setattr(ranking, "_has_a_chance", lambda screened, row: True)
        return differences(screened, {text: repair_text(text) for text in texts})


def pages():
    built = islice(chain(test_accuracy.pages(), test_accuracy.latin1_pages()), 0, None, 23)
    responses = {name: served(case)[:2] for name, case in PAGES["read_right"].items()}
    responses |= {f"{kind}: {shown(text)}": (b, labelled(label)) for kind, b, label, text in built}

    def read_all():
        return {name: shown(decode(*response).text) for name, response in responses.items()}

    screened = read_all()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resolve, "beyond_doubt", lambda page, labels: None)
        patch.setattr(rank, "shortlist", lambda sample: ENCODINGS)
        return differences(screened, read_all())


def shown(page):
    return page.rpartition("<p>")[2].removesuffix("</p></body></html>")


def differences(screened, ranked):
    assert len(screened) > 500
    return {
        name: {"screened": screened[name], "ranked": ranked[name]}
        for name in screened
        if screened[name] != ranked[name]
    }


@pytest.mark.parametrize("compare", [strings, pages])
def test_the_screen_changes_only_what_is_listed(compare):
    assert compare() == json.loads(DIFFERENCES.read_bytes())[compare.__name__]


@pytest.mark.parametrize("digit", "0123456789")
def test_the_screen_takes_all_digits_alike(digit):
    assert repair_text(f"Ј{digit}9.99") == f"£{digit}9.99"
    assert repair_text(f"搂{digit}") == f"§{digit}"
    assert not screening.may_be_garbled(f"£{digit}9")


if __name__ == "__main__":
    found = {"strings": strings(), "pages": pages()}
    DIFFERENCES.write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
