"""The cases in `cases/`. A known failure that starts to pass must be moved."""

import json
from pathlib import Path

import pytest

from scrapy_charset import clean_text, decode, explain_repair, repair_text, scan_text


def load(name):
    return json.loads((Path(__file__).parent / f"cases/{name}.json").read_bytes())


PAGES, STRINGS = load("pages"), load("strings")


def served(case):
    """Its body, header and true text. An @ in the text stands for a part in another encoding."""
    part = case.get("utf8") or case.get("stray") or "@"
    data = part.encode("cp1252" if "stray" in case else "utf-8")
    body = case["text"].encode(case["codec"]).replace(b"@", data)
    return body, case["content_type"], case["text"].replace("@", part)


def read(case):
    body, content_type, text = served(case)
    return decode(body, content_type), text


@pytest.mark.parametrize("name", PAGES["read_right"])
def test_pages(name):
    case = PAGES["read_right"][name]
    decoded, text = read(case)
    assert decoded.text == text
    assert list(decoded.problems) == case.get("problems", list(decoded.problems))


@pytest.mark.parametrize("name", STRINGS["repaired"])
def test_repaired_and_explained(name):
    garbled, right = STRINGS["repaired"][name]
    assert repair_text(garbled) == right
    for step in explain_repair(garbled):
        assert garbled[step.start : step.end] == step.before
        garbled = garbled[: step.start] + step.after + garbled[step.end :]
    assert garbled == right


@pytest.mark.parametrize("name", STRINGS["left_alone"])
def test_left_alone(name):
    text = STRINGS["left_alone"][name]
    assert (repair_text(text), scan_text(text).suspect) == (text, 0)


@pytest.mark.parametrize("name", STRINGS["suspect"])
def test_suspect_text_is_reported_and_stays_recoverable(name):
    text = STRINGS["suspect"][name]
    assert (scan_text(text).suspect > 0, clean_text("\0 " + text)) == (True, text)


@pytest.mark.parametrize("name", STRINGS["kept_by_cleaning"])
def test_data_is_kept(name):
    assert clean_text(STRINGS["kept_by_cleaning"][name]) == STRINGS["kept_by_cleaning"][name]


@pytest.mark.parametrize("name", PAGES["known_failures"])
def test_a_page_that_is_known_to_fail_still_does(name):
    decoded, text = read(PAGES["known_failures"][name])
    assert decoded.text != text


@pytest.mark.parametrize("name", STRINGS["known_failures"])
def test_a_string_that_is_known_to_fail_still_does(name):
    given, right = STRINGS["known_failures"][name]
    assert repair_text(given) != right


@pytest.mark.parametrize(
    ("garbled", "mended", "suspect"),
    [
        ("Dá»¯ liá»‡u vá» trang", "Dữ liệu vá» trang", 1),
        ("«Aquí está» Dá¹›á¹£á¹\xadi cafÃ©", "«Aquí está» Dṛṣṭi café", 0),
        ("Ãrbol de categorÃ\xadas", "Ãrbol de categorías", 1),
        ("SÃ3lo acepta pÃ¡ginas", "SÃ3lo acepta páginas", 1),
        ("MAÇÃ, SÃO PAULO: pÃ¡ginas", "MAÇÃ, SÃO PAULO: páginas", 0),
        ("Île de France: pÃ¡ginas", "Île de France: páginas", 0),
        ("Zażółć: b³êdne, w³¹cz obs³ugê, siê", "Zażółć: błędne, włącz obsługę, siê", 1),
    ],
)
def test_what_a_repair_leaves_of_the_same_garble_is_reported(garbled, mended, suspect):
    assert (repair_text(garbled), scan_text(garbled).suspect) == (mended, suspect)
