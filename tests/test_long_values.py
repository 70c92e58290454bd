"""The work on one value is bounded, and the bound leaves room for real text."""

import random
from itertools import islice, product

import pytest

from scrapy_charset import clean_text, repair_text, scan_text
from scrapy_charset.text import priors

from .crawling import Spider, crawl
from .samples import FRENCH, GREEK, KOREAN, POLISH, RUSSIAN, misread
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


def test_garble_with_the_pairs_of_a_whole_script_is_mended():
    rows = product(range(0xB0, 0xD7), range(0xA1, 0xFF))
    everyday, chance = [bytes(row).decode("gbk") for row in rows], random.Random(0)
    words = [f"欢迎{''.join(chance.choices(everyday, k=2))}" for _ in range(110_000)]
    garbled = [*map(as_western("gbk"), words)]
    words[::20] = garbled[::20] = ["crème"] * len(words[::20])
    mended = repair_text(" ".join(garbled)).split(" ")
    assert sum(map(str.__eq__, mended, words)) > 0.99 * len(words)


@pytest.mark.parametrize("place", range(700, 800, 25))
def test_one_garbled_word_is_found_in_text_of_many_letters(place):
    ethiopic, chance = [*map(chr, range(0x1200, 0x1248))], random.Random(0)
    words = ["".join(chance.choices(ethiopic, k=7)) for _ in range(1500)]
    words[place] = "Cafetière"
    right = " ".join(words)
    assert repair_text(right.replace("Cafetière", "CafetiÃ¨re")) == right


def test_a_value_past_the_bound_keeps_its_bytes_and_is_suspect(monkeypatch):
    garbled = as_western("cp1251")(" ".join(varied(RUSSIAN, 2000))) + "\xa0\xad"
    assert scan_text(garbled).mojibake
    monkeypatch.setattr(priors, "LEAST_LENGTH", 0)
    monkeypatch.setattr(priors, "CHARACTERS_A_WORD", 100)
    assert clean_text(garbled) == garbled
    assert scan_text(garbled).suspect


def test_every_broken_word_of_a_long_value_is_counted():
    """UTF-8 read as GBK, where a run with an odd number of bytes loses its last."""
    words = varied("欢迎光临我们商店 欢迎光临商店网 页面-已创建", 30_000)
    garbled = " ".join(words).encode().decode("gbk", "replace")
    assert scan_text(garbled).suspect > len(words) / 4


def test_broken_words_do_not_hide_a_deeper_layer(monkeypatch):
    monkeypatch.setattr(priors, "MOST_BROKEN", 0)
    words = varied(RUSSIAN, 2000)
    garbled = [misread(misread(word)) if n % 2 else f"{n}â€?s" for n, word in enumerate(words)]
    assert repair_text(" ".join(garbled)).split(" ")[1::2] == words[1::2]


@pytest.mark.parametrize(
    ("sentence", "codec", "odd"),
    [
        (RUSSIAN, "cp1251", "12:в:12"),
        (GREEK, "cp1253", "σ'"),
        (KOREAN, "cp949", "(%d)뺀"),
        (POLISH, "cp1250", "I-węzeł"),
    ],
)
@pytest.mark.parametrize("end", ["", "\n"])
def test_words_that_a_repair_is_unsure_of_are_suspect_and_keep_their_bytes(
    sentence, codec, odd, end
):
    garbled = as_western(codec)(" ".join([f"{sentence} {odd}"] * 60))
    cleaned = clean_text(garbled + end)
    assert cleaned.startswith(sentence.split()[0])
    assert cleaned.endswith(as_western(codec)(odd))
    assert scan_text(garbled + end).suspect


def test_words_that_are_spared_outside_the_sample_are_suspect():
    """They look right, but all of the sample was garbled, and they could be too."""
    half = " ".join([as_western("cp1253")(GREEK)] * 300)
    assert not scan_text(f"{half} {half}").suspect
    french = "très à côté, là où père mère près frère " * 8
    garbled = f"{half} {french} {half}"
    assert french in repair_text(garbled)
    assert repair_text(garbled).count(GREEK) == 600
    assert scan_text(garbled).suspect


@pytest.mark.parametrize(
    ("russian", "left"), [("Новый чайник поступит следующей весной.", 0), (RUSSIAN, 6)]
)
def test_beside_right_words_only_short_garble_is_left_and_suspect(russian, left):
    text = " ".join([as_western("cp1251")(russian)] * 3 + ["Café crème, prête."] + [RUSSIAN] * 4)
    assert repair_text(text).count("Новый чайник") == 7
    assert scan_text(text).suspect == left


def test_each_word_with_the_remains_of_a_character_is_looked_at():
    assert scan_text("Błąd: „%sâ€? albo „update-packagesâ€?").suspect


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


class Twins(Spider):
    def parse(self, response):
        garbled = " ".join([as_western("cp1250")(POLISH)] * 300)
        yield {"page.raw": garbled, "page": {"raw": garbled}}


def test_a_long_value_is_not_mended_for_a_field_whose_path_is_spelt_alike(server):
    settings = {"CHARSET_FIELD_STEPS": {"page": {"repair": False}}}
    (item,) = crawl(Twins, settings, urls=server.serve({"page": Reply(b"ok")})).items
    assert item["page.raw"] == " ".join([POLISH] * 300)
    assert item["page"]["raw"] == as_western("cp1250")(item["page.raw"])
