"""The accuracy gate: text that the model was not trained on, scored deterministically.

`cases/gate.json` names every case that goes wrong, so that no new miss can hide behind a fix. After
a change, store it with `python -m tests.test_accuracy` and read the diff. Pages are tiny on
purpose: on long ones little ever fails.
"""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import pytest

from scrapy_charset import decode, repair_text
from scrapy_charset.language.languages import LANGUAGES, language_of
from scrapy_charset.language.whatwg import python_codec as codec_of

from .samples import html, labelled, misread, read_bytewise
from .test_cases import load

GATE = Path(__file__).parent / "cases/gate.json"
PHRASES = load("held_out")["phrases"]
TRIMMINGS = [
    "{}\xa0€5",
    "«{}»",
    "„{}“",
    "{}…",
    "{}®",
    "{}\xa0–",
    "{}™",
    "{}\xa0½",
    "{}’s",
    "{}²",
    "{}°",
]
CODE_PAGES = ["cp1250", "cp1251", "mac_roman", "cp850", "koi8-r", "iso8859-5", "cp1256"]
OTHER_PAIRS = {
    "windows-1252": [
        *[("cp1252", read_as) for read_as in ("cp1251", "mac_roman", "cp932", "gbk")],
        *[(written, "cp1252") for written in ("mac_roman", "cp850")],
    ],
    "windows-1251": [("cp1251", "cp866"), ("cp866", "cp1251")],
    "shift_jis": [("cp932", "gbk")],
}


def snippets(locale):
    """Whole phrases, and their shortest words beyond ASCII."""
    for phrase in PHRASES[locale]:
        if words := [word for word in phrase.split(" ") if not word.isascii()]:
            yield from (phrase, min(words, key=len))


def encodable(locale):
    language = LANGUAGES.get(language_of(locale))
    costs = language.encodings if language else {}
    usual = [name for name, cost in costs.items() if cost < 2 or name == "koi8-r"]
    for index, text in enumerate(dict.fromkeys(snippets(locale)) if usual else ()):
        encoding = usual[index % len(usual)]
        if text.encode(codec_of(encoding), "ignore").decode(codec_of(encoding)) == text:
            yield text, encoding, [name for name in usual if name != encoding]


def pages():
    for locale in PHRASES:
        for text, encoding, kindred in encodable(locale):
            western, codec = encoding == "windows-1252", codec_of(encoding)
            stale = "iso-8859-2" if western else "iso-8859-1"
            cases = [
                ("harm: honest", codec, encoding, None, None),
                ("harm: stale meta", codec, encoding, stale, None),
                ("UTF-8 under a legacy label", "utf-8", encoding, None, None),
                ("undeclared", codec, None, None, None),
                ("undeclared, with a hint", codec, None, None, locale),
                ("UTF-8 label", codec, "utf-8", None, None),
                *[("Latin-1 label", codec, "latin1", None, None)] * (not western),
                *[("Latin-1 header, true meta", codec, "latin1", encoding, None)] * (not western),
                *[("kindred label", codec, name, None, None) for name in kindred],
                *[("harm: stale kindred meta", codec, encoding, name, None) for name in kindred],
            ]
            for kind, written, header, meta, lang in cases:
                page = html(text, meta, lang)
                yield kind, page.encode(written), header, page
            filler = html(" ".join(PHRASES[locale][:3]))
            yield (
                "UTF-8 with a legacy part",
                filler.encode() + html(text).encode(codec),
                "utf-8",
                filler + html(text),
            )
            if (data := filler.encode(codec, "ignore")).decode(codec) == filler:
                yield (
                    "legacy with a UTF-8 part",
                    data + html(text).encode(),
                    encoding,
                    filler + html(text),
                )


def latin1_pages():
    """Honest ones that invite a guess: signs, and words of languages with other encodings."""
    for locale in PHRASES:
        for index, text in enumerate(dict.fromkeys(snippets(locale))):
            page = html(TRIMMINGS[index % len(TRIMMINGS)].format(text))
            if (body := page.encode("cp1252", "ignore")).decode("cp1252") == page:
                yield "harm: honest Latin-1, typeset", body, "latin1", page


def strings():
    for locale in PHRASES:
        texts = list(dict.fromkeys(snippets(locale)))
        for index, text in enumerate(texts):
            typeset = TRIMMINGS[index % len(TRIMMINGS)].format(text.upper() if index % 2 else text)
            yield from (("harm: clean", given, given) for given in (text, text.upper()))
            yield "harm: typeset", typeset, typeset
            yield "UTF-8 as windows-1252", misread(text.upper()), text.upper()
            if index % 3 == 0:
                yield (
                    "UTF-8 as other pages",
                    misread(text, CODE_PAGES[index % len(CODE_PAGES)]),
                    text,
                )
                yield "in part", f"{texts[0]} {misread(text)}", f"{texts[0]} {text}"
                yield "lower-cased", misread(text.lower()).lower(), text.lower()
            if "\xa0" in misread(text):
                yield "spaces collapsed", " ".join(misread(text).split()), " ".join(text.split())
            if "\ufffd" not in (wide := text.encode().decode("gbk", "replace")):
                yield "UTF-8 as GBK", wide, text
        for text, encoding, _ in list(encodable(locale))[::3]:
            data = text.encode(codec_of(encoding))
            garbled = read_bytewise(data)
            if garbled != text:
                yield "legacy as windows-1252", garbled, text
            if encoding in (swap := {"koi8-r": "cp1251", "windows-1251": "koi8-r"}):
                yield "Cyrillic as Cyrillic", data.decode(swap[encoding], "replace"), text
            for written, read_as in OTHER_PAIRS.get(encoding, ()):
                with suppress(UnicodeError):
                    yield f"{written} as {read_as}", text.encode(written).decode(read_as), text


@cache
def measure():
    wrong, total = defaultdict(set), Counter()
    for kind, body, header, page in chain(pages(), latin1_pages()):
        total[f"pages, {kind}"] += 1
        if (decoded := decode(body, labelled(header))).text != page:
            text = page.rpartition("<p>")[2].partition("</p>")[0]
            wrong[f"pages, {kind}"].add(f"{text} (read as {decoded.encoding})")
    for kind, given, right in strings():
        total[f"strings, {kind}"] += 1
        if (result := repair_text(given)) != right:
            wrong[f"strings, {kind}"].add(
                right if result == given else f"{right} (became {result})"
            )
    return {kind: {"of": total[kind], "wrong": sorted(wrong[kind])} for kind in sorted(total)}


STORED = json.loads(GATE.read_bytes())


@pytest.mark.parametrize("kind", STORED)
def test_the_same_cases_go_wrong(kind):
    assert measure().keys() == STORED.keys()
    assert measure()[kind] == STORED[kind]


if __name__ == "__main__":
    GATE.write_text(json.dumps(measure(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
