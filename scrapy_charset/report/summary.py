"""Summing up the lines of changes files and report files, in bounded memory."""

from __future__ import annotations

import json
from collections import Counter
from functools import lru_cache
from typing import Any

from ..config import host_of
from ..decoding import result
from ..recording import changes

LOOK_FIRST, FIXES, CLEANING, NOTHING = VERDICTS = (
    "look first",
    "fixes text",
    "safe: only cleaning",
    "nothing changes",
)
# Worst first. "workaround" marks a line, and "mislabelled" comes from report files.
VERDICT_OF = {
    **dict.fromkeys(("workaround", "lost", "suspect"), LOOK_FIRST),
    **dict.fromkeys(("decoded", "repaired", "mislabelled"), FIXES),
    **dict.fromkeys(("invisible", "normalized", "trimmed"), CLEANING),
}
MOST_GROUPS = 20_000
MOST_EXAMPLES = 20_000
EXAMPLES_A_KIND = 3
OTHER_HOSTS = "(other hosts)"

_RANK = {kind: rank for rank, kind in enumerate(VERDICT_OF)}
_MISLABELLED = {result.WRONG_HEADER, result.WRONG_META, result.FALSE_BOM, result.MIXED, result.GZIP}
_TEXTS = ("spider", "url", "field", "before", "after", "explanation", "encoding_used")
_LONGEST_NAME, _LONGEST_URL = 100, 500


class _Group:
    __slots__ = ("examples", "kinds", "pages")

    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self.examples: list[dict[str, Any]] = []
        self.pages = 0


class Summary:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], _Group] = {}
        self._examples = self._lines = self._malformed = 0

    def add_line(self, line: bytes) -> str | None:
        """Returns what is wrong with the line, if anything."""
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            entry = None
        if fault := _fault(entry):
            self._malformed += 1
            return fault
        self._lines += 1
        spider = entry.get("spider") or "(unnamed)"
        if "omitted" in entry:
            for omitted in entry["omitted"]:
                group = self._group(spider, omitted["host"])
                group.kinds.update(
                    dict.fromkeys(filter(_RANK.__contains__, omitted["kinds"]), omitted["count"])
                )
            return None
        url = entry.get("url") or ""
        group = self._group(spider, _host("/".join(url.split("/", 3)[:3])))
        if "kinds" in entry:
            kinds = entry["kinds"] + ["workaround"] * bool(entry.get("workaround"))
        else:
            group.pages += 1
            kinds = _kinds_of_page(entry)
            entry["explanation"] = (
                f"read as {entry['encoding_used']}: {', '.join(entry['problems'])}"
            )
        self._add(group, [kind for kind in _RANK if kind in kinds], entry)
        return None

    def add_empty_file(self, name: str) -> None:
        """An audit that found nothing leaves an empty file."""
        self._group(name, "")

    def _group(self, spider: str, host: str) -> _Group:
        key = (spider[:_LONGEST_NAME], host[:_LONGEST_NAME] or "(no URL)")
        if key not in self._groups:
            if len(self._groups) >= MOST_GROUPS:
                key = (key[0] if len(self._groups) < 2 * MOST_GROUPS else "(others)", OTHER_HOSTS)
            self._groups.setdefault(key, _Group())
        return self._groups[key]

    def _add(self, group: _Group, kinds: list[str], entry: dict[str, Any]) -> None:
        if not kinds:
            return
        seen = group.kinds[kinds[0]]
        group.kinds.update(kinds)
        # As room runs short, it is kept for the first example of what matters.
        room = MOST_EXAMPLES // (1 if not seen and kinds[0] not in changes.COSMETIC else 4)
        shown = (
            sum(e["kinds"][0] == kinds[0] for e in group.examples) if seen < 50 else EXAMPLES_A_KIND
        )
        if shown < EXAMPLES_A_KIND and self._examples < room:
            self._examples += 1
            before, after = changes.cut(
                entry.get("before") or "", entry.get("after") or "", 2 * changes.LONGEST_TEXT
            )
            texts = {
                key: (entry.get(key) or "")[:_LONGEST_URL]
                for key in ("url", "field", "explanation")
            }
            group.examples.append({"kinds": kinds, "before": before, "after": after, **texts})

    def result(self) -> dict[str, Any]:
        groups = [
            {
                "spider": spider,
                "host": host,
                "verdict": _verdict(group.kinds),
                "pages": group.pages,
                "kinds": _ordered(group.kinds),
                "examples": sorted(group.examples, key=lambda example: _RANK[example["kinds"][0]]),
            }
            for (spider, host), group in sorted(
                self._groups.items(), key=lambda pair: (_severity(pair[1].kinds), pair[0])
            )
        ]
        by_spider: dict[str, Counter[str]] = {}
        totals: Counter[str] = Counter()
        for (spider, _), group in self._groups.items():
            by_spider.setdefault(spider, Counter()).update(group.kinds)
            totals.update(group.kinds)
        spiders = [
            {"spider": spider, "verdict": _verdict(kinds), "kinds": _ordered(kinds)}
            for spider, kinds in sorted(
                by_spider.items(), key=lambda pair: (_severity(pair[1]), pair[0])
            )
        ]
        counts = {"lines": self._lines, "malformed": self._malformed, "kinds": _ordered(totals)}
        return {**counts, "spiders": spiders, "groups": groups}


_host = lru_cache(maxsize=4096)(host_of)


def _fault(entry: Any) -> str | None:
    if not isinstance(entry, dict):
        return "not a JSON object"
    if entry.get("version") != changes.VERSION:
        return f"its version is not {changes.VERSION}"
    names = entry.get("kinds", entry.get("problems") if entry.get("encoding_used") else None)
    is_sound = _is_names(names) and all(isinstance(entry.get(key), str | None) for key in _TEXTS)
    if is_sound and "omitted" in entry:
        is_sound = isinstance(entry["omitted"], list) and all(
            isinstance(part, dict)
            and isinstance(part.get("host"), str)
            and isinstance(part.get("count"), int)
            and _is_names(part.get("kinds"))
            for part in entry["omitted"]
        )
    return None if is_sound else "no line of a changes file or a report file"


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _kinds_of_page(entry: dict[str, Any]) -> list[str]:
    problems = entry["problems"]
    is_lost = result.REPLACEMENT_CHARS in problems and result.BINARY not in problems
    return ["lost"] * is_lost + ["mislabelled"] * (not _MISLABELLED.isdisjoint(problems))


def _ordered(kinds: Counter[str]) -> dict[str, int]:
    return {kind: kinds[kind] for kind in _RANK if kinds[kind]}


def _verdict(kinds: Counter[str]) -> str:
    return next((VERDICT_OF[kind] for kind in _ordered(kinds)), NOTHING)


def _severity(kinds: Counter[str]) -> tuple[int, bool, int]:
    verdict = _verdict(kinds)
    weight = sum(count for kind, count in kinds.items() if VERDICT_OF[kind] == verdict)
    return VERDICTS.index(verdict), not kinds["workaround"], -weight
