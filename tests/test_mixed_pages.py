"""Long pages in two encodings. By chance, much legacy text in other scripts is valid UTF-8."""

import random

import pytest

from scrapy_charset import decode
from scrapy_charset.decoding import priors

from .samples import LEGACY, html, labelled

OTHER_SCRIPTS = [row for row in LEGACY if min(row[2].replace(" ", "")[:5]) > "\u0370"]
each_script = pytest.mark.parametrize(("name", "codec", "text"), OTHER_SCRIPTS)


def lines_of(text, count):
    """Stretches of a sentence, numbered so that no two words are alike."""
    chance = random.Random(0)
    starts = [at for at in range(len(text) - 6) if " " not in text or text[at - 1] in " ."]
    stretches = (text[chance.choice([0, *starts]) :].split() for _ in range(count))
    return "".join(
        f"<p>{' '.join(f'{word}({number})' for word in words)}</p>\n"
        for number, words in enumerate(stretches)
    )


def page_of(legacy, codec, island):
    """The legacy text stands on both sides of the UTF-8."""
    head, tail = html(f"{legacy}<p>\0</p>{legacy}").split("\0")
    return head.encode(codec) + island.encode() + tail.encode(codec), head + island + tail


@each_script
def test_an_island_leaves_the_legacy_text_as_it_is(name, codec, text):
    body, right = page_of(lines_of(text, 1000), codec, text)
    decoded = decode(body, labelled(name))
    assert decoded.text.splitlines() == right.splitlines()
    assert decoded.encoding_used == f"{name} (mixed with utf-8)"


@each_script
def test_so_it_does_when_the_work_is_spent(name, codec, text, monkeypatch):
    monkeypatch.setattr(priors, "STEPS", 0)
    legacy = lines_of(text, 1000)
    body, _ = page_of(legacy, codec, f"{'<br>' * 3000}{text}{'<br>' * 3000}")
    assert decode(body, labelled(name)).text.count(legacy) == 2


@pytest.mark.parametrize(("codec", "word"), [("cp866", "сво"), ("cp874", "ลบ"), ("gbk", "时")])
def test_an_island_is_found_after_many_words_that_are_valid_by_chance(codec, word):
    text = next(text for _, written, text in LEGACY if written == codec)
    assert word.encode(codec).decode() != word
    body, _ = page_of(f"<p>{text} {word}</p>" * 100, codec, f"<b>{text}</b>")
    assert f"<b>{text}</b>" in decode(body, labelled(codec)).text
