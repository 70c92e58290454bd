"""The work on one value is bounded, and the bound leaves room for real text."""

import random
from itertools import islice, product

import pytest

from scrapy_charset import clean_text, repair_text, scan_text
from scrapy_charset.text import priors

from .crawling import Spider, crawl
from .samples import FRENCH, POLISH, RUSSIAN, misread
from .server import Reply


def varied(sentence, count):
    """Its words, each numbered, so that none comes twice."""
    numbered = product(range(count), sentence.split())
    return [f"{number}{word}" for number, word in islice(numbered, count)]


def as_western(codec):
    return lambda text: text.encode(codec).decode("cp1252")


@pytest.mark.parametrize(
    ("sentence", "garble", "every"),
    [
        (RUSSIAN, as_western("cp1251"), 1),
        (RUSSIAN, lambda text: misread(misread(text)), 2),
        (FRENCH, lambda text: misread(text, "cp1251"), 2),
    ],
    ids=["legacy", "twice, in places", "another code page, in places"],
)
def test_garble_that_repeats_no_word_is_mended(sentence, garble, every):
    words = varied(sentence, 100_000)
    garbled = " ".join(word if n % every else garble(word) for n, word in enumerate(words))
    assert repair_text(garbled).split(" ") == words


def test_a_value_past_the_bound_keeps_its_bytes_and_is_suspect(monkeypatch):
    garbled = as_western("cp1251")(" ".join(varied(RUSSIAN, 2000))) + "\xa0\xad"
    assert scan_text(garbled).mojibake
    monkeypatch.setattr(priors, "LEAST_LENGTH", 0)
    monkeypatch.setattr(priors, "CHARACTERS_A_WORD", 100)
    assert clean_text(garbled) == garbled
    assert scan_text(garbled).suspect


def test_long_noise_is_not_mended():
    signs, chance = bytes(range(0xA1, 0x100)).decode("latin-1"), random.Random(0)
    noise = " ".join("".join(chance.choices(signs, k=3)) for _ in range(250_000))
    assert repair_text(noise) == noise


class Described(Spider):
    def parse(self, response):
        garbled = as_western("cp1250")(POLISH)
        yield {"name": "dzieñ", "text": f" {garbled}" * 300}


def test_a_long_value_still_vouches_for_the_strings_beside_it(server):
    (item,) = crawl(Described, urls=server.serve({"page": Reply(b"ok")})).items
    assert len(item["text"]) > priors.SETTLED_LENGTH
    assert (item["name"], item["text"]) == ("dzień", " ".join([POLISH] * 300))
