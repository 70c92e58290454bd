"""The report as text."""

from __future__ import annotations

import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ..printable import printable, table
from ..recording.cutting import cut
from .verdicts import LABELS, LOOK_FIRST, VERDICTS, counted

MOST_SHOWN = 100
MOST_EXPLAINED = 20
EXAMPLES_A_SPIDER = 3
_SNIPPET_SIZE = 60
_WIDTH = 100


def describe(result: dict[str, Any], *, is_only_copy: bool = False) -> Iterator[str]:
    """What is stored nowhere else, and took hours to crawl, is not cut short."""
    for notice in result["notices"]:
        yield printable(f"INCOMPLETE: {notice}", 1000)
    if result["notices"]:
        yield ""
    spiders = result["spiders"]
    shown, explained = MOST_SHOWN, MOST_EXPLAINED
    if is_only_copy:
        shown = len(spiders)
        explained = max(explained, sum(row["verdict"] == LOOK_FIRST for row in spiders))
    rows = [
        (
            LABELS[row["verdict"]],
            printable(row["spider"], 40),
            row["checked"],
            printable(row["reason"], 200),
        )
        for row in spiders[:shown]
    ]
    yield table([("verdict", "spider", "checked", "reason"), *rows])
    if len(spiders) > shown:
        yield f"... and {len(spiders) - shown} more, none of them worse. --json lists all."
    examples: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for group in result["groups"]:
        examples[group["spider"]] += group["examples"]
    for row in [row for row in spiders if row["changes"] or row["notes"]][:explained]:
        yield from _explain(row, examples[row["spider"]][:EXAMPLES_A_SPIDER])
    counts = Counter(row["verdict"] for row in spiders)
    yield "\nSpiders: " + "; ".join(f"{counts[verdict]} {LABELS[verdict]}" for verdict in VERDICTS)
    for limit in result["limits"]:
        yield textwrap.fill(printable(limit, 1000), _WIDTH, break_on_hyphens=False)


def _explain(row: dict[str, Any], examples: list[dict[str, Any]]) -> Iterator[str]:
    shown = f" ({len(examples)} of {counted(row['changes'], 'change{s}')})" * bool(examples)
    yield "\n" + printable(f"{row['spider']}: {LABELS[row['verdict']]}{shown}")
    for example in examples:
        yield from (f"  {line}" for line in describe_change(example, _SNIPPET_SIZE))
    for remark in filter(None, [row["advice"], *row["notes"]]):
        yield f"  {printable(remark, 1000)}"


def describe_change(change: dict[str, Any], size: int) -> Iterator[str]:
    where = " ".join(filter(None, (change.get("field"), change.get("url"))))
    yield f"{printable(where, 200)}: {printable(change.get('explanation') or '')}"
    before, after = cut(change.get("before") or "", change.get("after") or "", size)
    if before != after:
        look_alike = _looks(before) == _looks(after)
        escaped = set(before) ^ set(after) if look_alike else set()
        yield f"  before  {_quoted(before, escaped)}"
        yield f"  after   {_quoted(after, escaped)}"
    elif before:
        yield f"  text    {_quoted(before, set())}"
    yield from (f"  {printable(line)}" for line in (change.get("traceback") or "").splitlines())


def _looks(text: str) -> str:
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text))).strip()


def _quoted(text: str, escaped: set[str]) -> str:
    shown = "".join(ascii(char)[1:-1] if char in escaped else char for char in text)
    return f'"{printable(shown, 2000)}"'
