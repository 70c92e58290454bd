"""Right words that happen to be valid UTF-8, beside garble in a value or beside UTF-8 on a page."""

import pytest

from scrapy_charset import clean_text, decode, repair_text, scan_text

from .samples import CZECH, FRENCH, POLISH, labelled, misread
from .test_long_values import varied
from .test_mixed_pages import in_turn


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


@pytest.mark.parametrize(
    "word", ["PERÒ", "BƯỞI", "ÎNCEPUȚI", "220Ω", "TNFα", "Mən", "PIEMĒRĀ", "360˚,"]
)
def test_garble_that_has_the_look_of_such_a_word_follows_the_others(word):
    text = f"{FRENCH} {word}"
    assert repair_text(misread(text)) == text


def test_a_word_that_could_be_either_keeps_its_bytes_and_is_flagged():
    value = misread("BƠ ĐẬU PHỘNG Großschreibung für Größe, Überschrift und Maßstäbe")
    assert clean_text(value).startswith("BÆ\xa0 ĐẬU PHỘNG Großschreibung")
    assert scan_text(value).suspect == 1
    assert scan_text("NESTLÉ™ cafÃ©").suspect == 0


LEGACY_WORDS = [
    ("windows-1252", FRENCH, "NESCAFÉ®"),
    ("windows-1252", FRENCH, "Spaß…"),
    ("windows-1252", FRENCH, "JOSÉ’S"),
    ("iso-8859-2", POLISH, "CZĘŚCI"),
    ("windows-1250", POLISH, "SPÓŁKA"),
    ("windows-1250", CZECH, "VÝŠKA"),
]


@pytest.mark.parametrize(("codec", "text", "word"), LEGACY_WORDS)
def test_a_legacy_page_keeps_such_a_word_in_the_midst_of_utf8(codec, text, word):
    word.encode(codec).decode()
    cells = [f"<p>{text}</p><p>{text}</p><h1>{word} - ", text, "</h1>"]
    assert decode(in_turn(cells, codec), labelled(codec)).text == "".join(cells)


@pytest.mark.parametrize(("codec", "text", "word"), LEGACY_WORDS)
def test_so_does_the_legacy_footer_of_a_utf8_page(codec, text, word):
    cells = [f"<p>{text}</p>", f"<p>{text} {text}</p>" * 3, f"<p>{word}</p>"]
    assert decode(in_turn(cells, codec), labelled("utf-8")).text == "".join(cells)


@pytest.mark.parametrize("word", ["10KΩ", "IFNγ", "CẢM ƠN"])
def test_utf8_with_that_look_is_read_with_its_sentence_on_a_legacy_page(word):
    cells = [f"<p>{FRENCH}</p>" * 3, f"<p>{FRENCH} {word}</p>", ""]
    assert decode(in_turn(cells, "cp1252"), labelled("iso-8859-1")).text == "".join(cells)


def test_the_reading_of_one_word_does_not_reach_into_others():
    cells = [f"<p>{FRENCH}</p>" * 3, "<p>Ơ kìa, CẢM ƠN, SƠN</p>", ""]
    assert "CẢM ƠN, SƠN" in decode(in_turn(cells, "cp1252"), labelled("iso-8859-1")).text


@pytest.mark.parametrize("word", ["LAPTOPŮ", "BƠ", "LEDΩ", "ASUЅ", "Web版", "360˚", "UMEÅ"])
def test_utf8_with_that_look_stays_on_a_page_with_a_legacy_footer(word):
    cells = ["", f"<p>{FRENCH} {word} {FRENCH}</p>", f"<p>{FRENCH}</p>"]
    assert decode(in_turn(cells, "cp1252"), labelled("utf-8")).text == "".join(cells)
