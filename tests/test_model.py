"""The model's file agrees with the tables that it was trained for."""

import pytest

from scrapy_charset.language import store
from scrapy_charset.language.encodings import byte_numbers, to_bytes
from scrapy_charset.language.languages import LANGUAGES
from scrapy_charset.language.model import Costs, least_cost, model, score_token
from scrapy_charset.language.priors import DEAD_LETTER
from scrapy_charset.language.scoring import language_priors


def test_it_knows_every_listed_language_and_is_small():
    assert {code for code in model().languages if not code.startswith("und-")} == set(LANGUAGES)
    assert len(LANGUAGES) >= 70
    assert store.PATH.stat().st_size < 2_000_000
    assert "Unicode" in store.PATH.with_name("CREDITS.txt").read_text(encoding="utf-8")


def test_living_scripts_cost_less_than_dead_ones():
    living = [
        "ދިވެހި",
        "བོད་སྐད",
        "ᏣᎳᎩ",
        "ᐃᓄᒃᑎᑐᑦ",
        "ⵜⴰⵎⴰⵣⵉⵖⵜ",
        "ߒߞߏ",
        "ᱥᱟᱱᱛᱟᱲᱤ",
        "ଓଡ଼ିଆ",
        "ܣܘܪܝܝܐ",
        "𞤀𞤣𞤤𞤢𞤥",
    ]
    costs = {word: least_cost(score_token(word)) / len(word) for word in [*living, "𐀀𐀁𐀂"]}
    assert [word for word, cost in costs.items() if cost > DEAD_LETTER * 0.7] == ["𐀀𐀁𐀂"]


def test_a_long_text_cannot_overflow_a_score():
    word = score_token("będzie")
    short, long = (Costs(word * count).least(language_priors()) / count for count in (10, 100_000))
    assert long == pytest.approx(short, rel=0.1)


@pytest.mark.parametrize("encoding", ["windows-1252", "windows-1253", "iso-8859-6", "macintosh"])
def test_every_byte_is_spelt_back_whether_it_became_a_sign_or_a_control(encoding):
    numbers = byte_numbers(encoding)
    assert to_bytes("".join(map(chr, numbers)), encoding) == bytes(numbers.values())
    assert [to_bytes(text, encoding) for text in ("\ufffd", "\ufffe", "\x80中")] == [None] * 3
