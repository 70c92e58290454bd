"""The verdicts, and the kinds of change that lead to each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

# Worst first. These are the values in `--json`, and never change.
LOOK_FIRST, NOT_CHECKED, FIXES, CLEANING, NOTHING = VERDICTS = (
    "look first",
    "not checked",
    "fixes text",
    "safe: only cleaning",
    "nothing changes",
)
# Cleaning can break a pipeline too, so people are never told that it is safe.
LABELS = {**{verdict: verdict for verdict in VERDICTS}, CLEANING: "only cleaning"}
MEANINGS = {
    LOOK_FIRST: "Data may be lost or altered",
    NOT_CHECKED: "Too little was seen to tell",
    FIXES: "Garbled text is mended",
    CLEANING: "Spaces and invisible characters",
    NOTHING: "No difference in what was checked",
}


class Kind(NamedTuple):
    verdict: str
    urgency: int  # among the spiders with its verdict, the lowest come first
    counted: str  # "{s}" is the plural's ending
    meaning: str


# Worst first. Only `compare` finds the first five, and only a report file shows "mislabelled".
KINDS = {
    "error": Kind(LOOK_FIRST, 0, "error{s} in only one run", "an error in only one of the runs"),
    "missing": Kind(LOOK_FIRST, 0, "item{s} lost", "an item that is gone with the plugin"),
    "changed": Kind(LOOK_FIRST, 0, "value{s} altered", "differs by more than the plugin's change"),
    "request": Kind(LOOK_FIRST, 0, "different request{s}", "a request is new, gone or different"),
    "added": Kind(LOOK_FIRST, 0, "new item{s}", "an item that exists only with the plugin"),
    "workaround": Kind(LOOK_FIRST, 0, "workaround{s}", "the spider mends a page's text itself"),
    "rewritten": Kind(LOOK_FIRST, 1, "page{s} with a new body", "response.body is rewritten"),
    "links": Kind(
        LOOK_FIRST, 1, "page{s} with changed links or forms", "links or forms go out differently"
    ),
    "lost": Kind(LOOK_FIRST, 2, "text{s} with lost characters", "text holds U+FFFD"),
    "suspect": Kind(LOOK_FIRST, 2, "suspect text{s}", "text is garbled beyond repair"),
    "decoded": Kind(FIXES, 0, "misreading{s} corrected", "a page is read in another encoding"),
    "repaired": Kind(FIXES, 0, "value{s} repaired", "garbled text is mended"),
    "unescaped": Kind(FIXES, 0, "value{s} unescaped", "HTML entities or \\u escapes are decoded"),
    "mislabelled": Kind(FIXES, 0, "mislabelled page{s}", "a page's label was wrong"),
    "invisible": Kind(
        CLEANING,
        0,
        "value{s} with invisible characters",
        "invisible characters are removed or mapped",
    ),
    "normalized": Kind(CLEANING, 0, "value{s} normalized", "Unicode normalization"),
    "trimmed": Kind(CLEANING, 0, "value{s} trimmed", "white space at either end is removed"),
}
RANK = {kind: rank for rank, kind in enumerate(KINDS)}


def ordered(kinds: Mapping[str, int]) -> dict[str, int]:
    return {kind: kinds[kind] for kind in KINDS if kinds.get(kind)}


def verdict_of(kinds: Mapping[str, int], *, is_checked: bool = True) -> str:
    verdict = next((KINDS[kind].verdict for kind in ordered(kinds)), NOTHING)
    return verdict if is_checked or verdict == LOOK_FIRST else NOT_CHECKED


def deciding(kinds: Mapping[str, int], verdict: str) -> dict[str, int]:
    """The kinds that this verdict rests on."""
    return {kind: count for kind, count in ordered(kinds).items() if KINDS[kind].verdict == verdict}


def counted(count: int, phrase: str) -> str:
    """
    >>> counted(1, "item{s} lost"), counted(1200, "page{s}")
    ('1 item lost', '1,200 pages')
    """
    return f"{count:,} " + phrase.format(s="s" * (count != 1))
