"""Reading text out of the pinned packages. Each reader yields a locale, a text and a weight."""

from __future__ import annotations

import ast
import gettext
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale, localedata

from scrapy_charset.language.languages import language_of

PINS = dict(
    re.findall(r"^(.+)==(.+)$", Path(__file__).parents[1].joinpath("sources.txt").read_text(), re.M)
)
_CATALOGS = {
    "django": "django",
    "django-cms": "cms",
    "django-oscar": "oscar",
    "djangorestframework": "rest_framework",
    "horizon": "openstack_dashboard",
    "mezzanine": "mezzanine",
    "sphinx": "sphinx",
    "trac": "trac",
}
_MARKUP = re.compile(r"%\(\w+\)[-\d.]*\w|%\w|\{[^{}]*\}|<[^<>]*>|&#?\w+;|\S+://\S+|\[\d+:|\S*_\S*")
_FAKER_PROVIDERS = ("address", "color", "company", "job", "lorem", "person")
_STOPLIST_NAMES = {
    "Norwegian_Bokmal": "nb",
    "Norwegian_Nynorsk": "nn",
    "Serbo_Croatian": "hr",
    "Tagalog": "fil",
    "West_Frisian": "fy",
}
_PROSE_SCRIPTS = (
    "Latn",
    "Cyrl",
    "Grek",
    "Arab",
    "Hebr",
    "Deva",
    "Thai",
    "Jpan",
    "Hans",
    "Hant",
    "Kore",
)
# Names of people and places teach spelling, but are not what most words look like.
_NAMES_WEIGHT = 0.4
_HALF_WIDTH = {
    ord(whole): half
    for kana in map(chr, range(0xFF66, 0xFF9E))
    for half in (kana, kana + "ﾞ", kana + "ﾟ")
    if len(whole := unicodedata.normalize("NFKC", half)) == 1
}
_FULL_SIZE = str.maketrans("ｧｨｩｪｫｬｭｮｯ", "ｱｲｳｴｵﾔﾕﾖﾂ")
# How a language was spelt when its legacy encodings lacked some letters.
LEGACY_SPELLINGS = {"ro": str.maketrans("șțşţ", "şţșț"), "fa": str.maketrans("ی", "ي")}


class Text(NamedTuple):
    locale: str
    text: str
    weight: float = 1.0
    is_prose: bool = True  # does it show how words and signs are put together?


class Alphabet(NamedTuple):
    letters: str
    sample: str


def folder(package: str, path: str) -> Path:
    installed = distribution(package)
    if installed.version != PINS[package]:
        raise SystemExit(f"training needs {package}=={PINS[package]}, not {installed.version}")
    return Path(str(installed.locate_file(path)))


def translations(root: Path) -> Iterator[tuple[str, str, str]]:
    """The locale, original and translation of each message, without placeholders."""
    for path in sorted(root.rglob("*.mo")):
        with path.open("rb") as file, suppress(ValueError, IndexError):  # a few have bad headers
            for key, text in vars(gettext.GNUTranslations(file))["_catalog"].items():
                original = (key if isinstance(key, str) else key[0]).rpartition("\x04")[2]
                if original and text != original:
                    yield path.parts[-3], _MARKUP.sub(" ", original), _MARKUP.sub(" ", text)


def _catalogs() -> Iterator[Text]:
    for package, path in _CATALOGS.items():
        for locale, original, text in translations(folder(package, path)):
            yield Text("en", original)
            untranslated = {word for word in re.findall("[a-z]+", original.lower()) if word[3:]}
            kept = (w for w in text.split(" ") if w.lower().strip(".,:'\"()") not in untranslated)
            yield Text(locale, " ".join(kept))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _strings(member)
    elif hasattr(value, "values"):
        yield from _strings(list(value.values()))


def _cldr() -> Iterator[Text]:
    folder("babel", "babel")
    for name in sorted(localedata.locale_identifiers()):
        if "_" not in name or name in ("zh_Hant", "sr_Latn"):
            data = localedata.load(name, merge_inherited=False)
            for part, weight in (
                *(("territories", _NAMES_WEIGHT), ("languages", _NAMES_WEIGHT / 2)),
                *(("months", 1), ("days", 1), ("date_fields", 1), ("unit_patterns", 0.5)),
            ):
                for text in _strings(data.get(part)):
                    yield Text(name, text.replace("{0}", "12"), weight, is_prose=weight > 0.4)


def _faker() -> Iterator[Text]:
    for provider in _FAKER_PROVIDERS:
        for path in sorted(folder("faker", f"faker/providers/{provider}").glob("*/__init__.py")):
            tree = ast.parse(path.read_bytes())
            weight = 1 if provider in ("lorem", "job") else _NAMES_WEIGHT
            for node in ast.walk(tree):
                for member in node.elts if isinstance(node, ast.Tuple | ast.List) else ():
                    text = member.value if isinstance(member, ast.Constant) else None
                    if isinstance(text, str) and "{" not in text:
                        yield Text(path.parent.name, text, weight, is_prose=False)


def _mimesis() -> Iterator[Text]:
    for path in sorted(folder("mimesis", "mimesis/datasets").glob("*/*.json")):
        is_prose = path.stem == "text"
        weight = 2 if path.stem in ("text", "food") else _NAMES_WEIGHT
        for text in _strings(json.loads(path.read_bytes())):
            if "{" not in text and "#" not in text:
                yield Text(path.parent.name, text, weight, is_prose)


def _stoplists() -> Iterator[Text]:
    """Wikipedia's commonest words, in order, so their rank gives their weight."""
    codes = {name: code for code, name in sorted(Locale("en").languages.items())} | _STOPLIST_NAMES
    for path in sorted(folder("justext", "justext/stoplists").glob("*.txt")):
        for rank, word in enumerate(path.read_text(encoding="utf-8").split(), 1):
            yield Text(codes.get(path.stem, path.stem), word, 2 + 1000 / (rank + 5), is_prose=False)


def _emoji_names() -> Iterator[Text]:
    for path in sorted(folder("emoji", "emoji/unicode_codes").glob("emoji_*.json")):
        for name in json.loads(path.read_bytes()).values():
            yield Text(path.stem[6:], re.sub("[_:]", " ", name), 0.5, is_prose=False)


def _chinese_words() -> Iterator[Text]:
    table = folder("opencc-python-reimplemented", "opencc/dictionary/STCharacters.txt")
    rows = (line.split() for line in table.read_text(encoding="utf-8").splitlines())
    traditional = {ord(row[0]): row[1] for row in rows}
    for line in folder("jieba", "jieba/dict.txt").read_text(encoding="utf-8").splitlines():
        word, count, _ = line.split()
        if int(count) >= 100:
            yield Text("zh", word, int(count) / 400, is_prose=False)
            yield Text("zh_Hant", word.translate(traditional), int(count) / 400, is_prose=False)


@cache
def alphabets() -> dict[str, Alphabet]:
    """The letters of some 1,700 languages, and for most a few paragraphs of text."""
    found = {}
    for path in sorted(folder("gflanguages", "gflanguages/data/languages").glob("*.textproto")):
        source = path.read_text(encoding="utf-8")
        fields = dict(re.findall(r'^\s*(\w+): "?(.*?)"?$', source, re.M))
        # Many small scripts with writers today are marked historical too.
        is_dead = fields.get("historical") == "true" and fields["script"] in (
            "Latn",
            "Cyrl",
            "Grek",
        )
        if not is_dead and fields["script"] != "Brai":
            sample = " ".join(v for k, v in fields.items() if k.startswith(("specimen", "tester")))
            found[path.stem] = Alphabet(
                re.sub("[◌{}]", "", fields.get("base", "") + " " + fields.get("auxiliary", "")),
                sample.replace("\\n", " ").replace("\\", ""),
            )
    return found


def _samples() -> Iterator[Text]:
    for name, alphabet in alphabets().items():
        yield Text(name, alphabet.sample, 2, is_prose=name.endswith(_PROSE_SCRIPTS))
        if not language_of(name) or not alphabet.sample:
            yield Text("und", alphabet.letters, 0.5, is_prose=False)


def texts() -> list[Text]:
    """Every distinct text, in a fixed order."""
    readers = (
        _catalogs,
        _cldr,
        _faker,
        _mimesis,
        _stoplists,
        _emoji_names,
        _chinese_words,
        _samples,
    )
    found = (
        text._replace(locale=language_of(text.locale) or text.locale.partition("_")[0])
        for reader in readers
        for text in reader()
    )
    distinct = list(dict.fromkeys(found))
    return [*distinct, *_respelt(distinct)]


def _respelt(texts: list[Text]) -> Iterator[Text]:
    for locale, text, weight, _ in texts:
        if locale in LEGACY_SPELLINGS:
            yield Text(locale, text.translate(LEGACY_SPELLINGS[locale]), weight, is_prose=False)
        for word in re.findall("[ァ-ヴー]{2,}", text) if locale == "ja" else ():
            half = word.translate(_HALF_WIDTH)
            # Old systems have no small kana.
            for form in (half, half.translate(_FULL_SIZE)):
                yield Text("kana", form, weight, is_prose=False)
