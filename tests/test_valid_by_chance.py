"""Right words that happen to be valid UTF-8, in a value whose other words are garbled."""

import pytest

from scrapy_charset import clean_text, repair_text, scan_text

from .samples import FRENCH, misread
from .test_long_values import varied


@pytest.mark.parametrize("words", [20, 50_000])
@pytest.mark.parametrize(
    "right",
    [
        *("NESCAFÉ® Gold", "Viel Spaß…", "Fuß\xadball", "QUANTITÉ\xa0: 10", "HAUPTMENÜ™"),
        *("Ø\xa010 mm", "É\xa0verdade", "2×£10", "VÝŠKA", "TYHJÄ…"),
        *("Beauté\xa0› Soins", "Città\xa0– Roma", "Nescafé®\xa0Gold"),
    ],
)
def test_a_right_word_that_is_valid_utf8_stays_when_all_the_others_are_garbled(right, words):
    half = " ".join(varied(FRENCH, words // 2))
    garbled = misread(half)
    value = f"{garbled} {right} {garbled}"
    value.encode("cp1252").decode()  # or the test would prove nothing
    assert repair_text(value) == f"{half} {right} {half}"


@pytest.mark.parametrize("word", ["PERÒ", "BƯỞI", "ÎNCEPUȚI", "220Ω", "TNFα", "Mən", "PIEMĒRĀ"])
def test_garble_that_has_the_look_of_such_a_word_follows_the_others(word):
    text = f"{FRENCH} {word}"
    assert repair_text(misread(text)) == text


def test_a_word_that_could_be_either_keeps_its_bytes_and_is_flagged():
    value = misread("BƠ ĐẬU PHỘNG Großschreibung für Größe, Überschrift und Maßstäbe")
    assert clean_text(value).startswith("BÆ\xa0 ĐẬU PHỘNG Großschreibung")
    assert scan_text(value).suspect == 1
    assert scan_text("NESTLÉ™ cafÃ©").suspect == 0
