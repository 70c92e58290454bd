"""`python -m tools.held_out`: the accuracy gate's text, from a package that training never sees."""

from __future__ import annotations

import json
from collections import defaultdict
from importlib.metadata import distribution
from pathlib import Path

from .training.sources import translations

PHRASES = 80
CASES = Path(__file__).parents[1] / "tests/cases"


def main() -> None:
    package = distribution("django-allauth")
    found: dict[str, set[str]] = defaultdict(set)
    for locale, _, text in translations(Path(str(package.locate_file("allauth")))):
        if not text.isascii() and len(text) < 90 and not set(text) & set("<>\n"):
            found[locale].add(" ".join(text.split(" ")).strip())
    phrases = {
        locale: sorted(texts)[:: len(texts) // PHRASES + 1]
        for locale, texts in sorted(found.items())
    }
    credit = f"Translations from django-allauth {package.version}, by its translators."
    held_out = {
        "credit": credit,
        "licence": package.read_text("licenses/LICENSE"),
        "phrases": phrases,
    }
    text = json.dumps(held_out, ensure_ascii=False, indent=0)
    (CASES / "held_out.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
