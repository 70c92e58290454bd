"""The cases in `cases/`. A known failure that starts to pass must be moved."""

import json
from pathlib import Path

import pytest

from scrapy_charset import clean_text, decode, explain_repair, repair_text, scan_text


def load(name):
    return json.loads((Path(__file__).parent / f"cases/{name}.json").read_bytes())


PAGES, STRINGS = load("pages"), load("strings")


def read(case):
    """An @ in the text stands for a part in another encoding."""
    part = case.get("utf8") or case.get("stray") or "@"
    data = part.encode("cp1252" if "stray" in case else "utf-8")
    body = case["text"].encode(case["codec"])
    decoded = decode(body.replace(b"@", data), case["content_type"])
    return decoded, case["text"].replace("@", part)


@pytest.mark.parametrize("name", PAGES["read_right"])
def test_pages(name):
    case = PAGES["read_right"][name]
    decoded, text = read(case)
    assert decoded.text == text
    assert list(decoded.problems) == case.get("problems", list(decoded.problems))


@pytest.mark.parametrize(("garbled", "right"), STRINGS["repaired"])
def test_repaired_and_explained(garbled, right):
    assert repair_text(garbled) == right
    for step in explain_repair(garbled):
        assert garbled[step.start : step.end] == step.before
        garbled = garbled[: step.start] + step.after + garbled[step.end :]
    assert garbled == right


@pytest.mark.parametrize("text", STRINGS["left_alone"])
def test_left_alone(text):
    assert repair_text(text) == text


@pytest.mark.parametrize("text", STRINGS["suspect"])
def test_suspect_text_is_reported_and_stays_recoverable(text):
    assert (scan_text(text).suspect > 0, clean_text(text + "\0")) == (True, text)


@pytest.mark.parametrize("text", STRINGS["kept_by_cleaning"])
def test_data_is_kept(text):
    assert clean_text(text) == text


def test_known_failures_still_fail():
    assert all(
        decoded.text != text for decoded, text in map(read, PAGES["known_failures"].values())
    )
    assert all(repair_text(given) != right for given, right in STRINGS["known_failures"])
