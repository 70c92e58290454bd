"""The lines of a changes file, which crawls, `compare` and `repair` write."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ..text.clean import Cleaned
from .cutting import LONGEST_TEXT, cut

VERSION = 1
# These names are stored in files: add to them, never rename.
KINDS = (
    *("decoded", "repaired", "invisible", "normalized", "trimmed", "suspect", "lost"),
    *("rewritten", "links", "unescaped"),
)
COSMETIC = frozenset(("invisible", "normalized", "trimmed"))
AUDIT, SWITCHED_ON, COMPARED = "audit", "on", "compare"

# Valid UTF-8 is its own evidence. Any other encoding was chosen for how well it reads.
_GUESS = re.compile(r"(?<!utf-8) read as |^read as (?!utf-)\S+ \(detected")


class Change(NamedTuple):
    kinds: tuple[str, ...]
    before: str
    after: str
    explanation: str


class Closed(NamedTuple):
    """How much of a crawl was checked."""

    mode: str
    pages: int
    items: int
    finish_reason: str
    added_field: str  # in an audit, the one that would be added


def line(spider: str | None, url: str | None, field: str | None, change: Change) -> dict[str, Any]:
    before, after = cut(change.before, change.after)
    return {
        "version": VERSION,
        "spider": spider,
        "url": url,
        "field": field,
        "kinds": list(change.kinds),
        "before": before,
        "after": after,
        "explanation": change.explanation,
    }


def opening_line(spider: str | None, mode: str) -> dict[str, Any]:
    """Without it, a crawl that is killed would pass for one of 0.2.0, which had no closing line."""
    note = Change((), "", "", "the crawl started")
    return {**line(spider, None, None, note), "opened": {"mode": mode}}


def closing_line(spider: str | None, closed: Closed) -> dict[str, Any]:
    summary = f"pages: {closed.pages}, items: {closed.items}, finish reason: {closed.finish_reason}"
    return {**line(spider, None, None, Change((), "", "", summary)), "closed": closed._asdict()}


def string_line(
    spider: str | None, url: str | None, field: str, before: str, cleaned: Cleaned
) -> dict[str, Any]:
    return line(spider, url, field, of_string(before, cleaned))


def of_string(before: str, cleaned: Cleaned) -> Change:
    found, after = describe(cleaned), cleaned.text
    if len(before) > LONGEST_TEXT:  # show the place of what matters most
        if cleaned.layers:
            before, after = cleaned.layers[0].before, cleaned.layers[-1].after
        elif not (cleaned.unescaped or COSMETIC.issuperset(found)):
            before = after
    return Change(tuple(found), before, after, "; ".join(found.values()))


def made_to(before: str, cleaned: Cleaned) -> Change | None:
    """Only what cleaning did to a string, and not what is still wrong with it."""
    done = {kind: why for kind, why in describe(cleaned).items() if kind not in ("suspect", "lost")}
    return Change(tuple(done), before, cleaned.text, "; ".join(done.values())) if done else None


def describe(cleaned: Cleaned) -> dict[str, str]:
    """Each kind of change or trouble in a string, with its explanation."""
    found = {
        "unescaped": cleaned.unescaped and "entities or escapes decoded",
        "repaired": ", after ".join(str(layer.misreading) for layer in cleaned.layers),
        "invisible": cleaned.invisible
        and f"invisible characters removed or mapped: {cleaned.invisible}",
        "normalized": cleaned.normalized and "normalized",
        "trimmed": cleaned.trimmed and "trimmed",
        "suspect": cleaned.suspect and "garbled beyond repair",
        "lost": "\ufffd" in cleaned.text and "holds U+FFFD, so text was lost",
    }
    return {kind: str(explanation) for kind, explanation in found.items() if explanation}


def why_decoded(encoding_used: str, stock: str | None, failure: str = "") -> str:
    return f"read as {encoding_used}; stock Scrapy {f'reads it as {stock}' if stock else failure}"


def is_guess(explanation: str) -> bool:
    return _GUESS.search(explanation) is not None
