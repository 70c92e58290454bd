"""`python -m tools.train [--check]`: the pinned sources to `language/model.zip`, byte for byte."""

from __future__ import annotations

import io
import json
import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path

from scrapy_charset.language import store

from .training import characters, letters, pairs, shapes, sources
from .training.ngrams import Counts

MODEL = Path(str(store.PATH))
CREDITS = MODEL.with_name("CREDITS.txt")
_UNSEEN = ""
_NOTICES_OF_DATA = ("LICENSE.unicode", "NOTICE.txt")
_KEPT = Path(__file__).parent / "training/licences"


def _table(
    name: str, keys: Sequence[str], columns: Sequence[Counts]
) -> Iterator[tuple[str, bytes]]:
    yield f"{name}.keys", "\n".join(keys).encode()
    costs = (round(store.UNITS * column.get(key, 0)) for key in keys for column in columns)
    yield f"{name}.rows", bytes(min(255, max(0, store.BIAS + cost)) for cost in costs)


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def members() -> Iterator[tuple[str, bytes]]:
    sources.folder("regex", "")
    texts, keys, scripts = sources.texts(), letters.script_keys(), {}
    for script, words in letters.collect_words(texts).items():
        models = letters.train_script(script, words)
        alphabet, kept = letters.select(script, models)
        symbols = [_UNSEEN, *alphabet]
        rows = [model.rows(symbols, set(kept)) for model in models.values()]
        yield from _table(script, [*symbols, *kept], rows)
        scripts[keys[script]] = (script, list(models))
    yield "shapes.json", _json(shapes.train(texts))
    tokens = pairs.tokens_by_language(texts)
    yield "pairs.bin", pairs.train(tokens)
    yield "screen.json", _json({"encodings": pairs.LANES, "quiet": pairs.quiet_letters(tokens)})
    ranges = {"classes": characters.class_ranges(), "script_keys": characters.script_ranges(keys)}
    yield "index.json", _json({"scripts": scripts, **ranges})


def build() -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = bytes(8)
        for name, data in members():
            entry = zipfile.ZipInfo(name)  # its date is fixed
            entry.create_system = 3
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 9)
    return file.getvalue()[:-8] + store.checksum(file.getvalue())


def credits_text() -> str:
    parts = [
        "The language model holds letter statistics drawn from the packages below, and from the\n"
        "work of their translators and contributors. Babel's and emoji's names are from the\n"
        "Unicode CLDR, jusText's word lists are from Wikipedia, and most of gflanguages' samples\n"
        "are translations of the Universal Declaration of Human Rights.\n"
    ]
    for package, version in sources.PINS.items():
        files = [
            Path(str(file.locate()))
            for file in sorted(distribution(package).files or ())
            if (".dist-info" in file.parts[0] and file.name.startswith(("LICEN", "COPYING")))
            or file.name in _NOTICES_OF_DATA
        ]
        # A package that ships no licence has the one from its repository kept here.
        texts = (file.read_text(encoding="utf-8").strip() for file in files or [_KEPT / package])
        parts.append(f"{'=' * 79}\n{package} {version}\n\n" + "\n\n".join(texts) + "\n")
    return "\n".join(parts)


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        sys.exit(build() != MODEL.read_bytes() and "model.zip is not what training gives")
    MODEL.write_bytes(build())
    CREDITS.write_text(credits_text(), encoding="utf-8")
