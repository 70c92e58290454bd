"""Summing up the lines of changes files and report files, in bounded memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from ..config import host_of
from ..recording import changes
from ..recording.cutting import LONGEST_TEXT, cut
from ..recording.limits import what_an_audit_misses, what_compare_missed
from .coverage import Coverage
from .entries import Entry, is_page, kinds_of, spider_of
from .verdicts import (
    FIXES,
    KINDS,
    LOOK_FIRST,
    NOT_CHECKED,
    RANK,
    VERDICTS,
    counted,
    deciding,
    ordered,
    verdict_of,
)

MOST_GROUPS = 20_000
MOST_EXAMPLES = 20_000
EXAMPLES_A_KIND = 3
OTHER_SPIDERS, OTHER_HOSTS, NO_HOST = "(others)", "(other hosts)", "(no URL)"

_LONGEST_NAME, _LONGEST_URL, _LONGEST_TRACEBACK = 100, 500, 3000
_host = lru_cache(maxsize=4096)(host_of)


class _Tally:
    __slots__ = ("changes", "examples", "guessed", "kinds", "pages")

    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self.changes = self.guessed = self.pages = 0
        self.examples: dict[str, list[dict[str, Any]]] = {}  # by their worst kind

    def include(self, other: _Tally) -> None:
        self.kinds.update(other.kinds)
        self.changes += other.changes
        self.guessed += other.guessed
        self.pages += other.pages

    def describe(self, coverage: Coverage) -> dict[str, Any]:
        return {
            "verdict": verdict_of(self.kinds, is_checked=not coverage.unchecked),
            "kinds": ordered(self.kinds),
            "changes": self.changes,
            "guessed": self.guessed,
        }


class Summary:
    def __init__(self) -> None:
        self.notices: list[str] = []  # of input that was missing, cut or malformed
        self.malformed = 0
        self._groups: dict[tuple[str, str], _Tally] = {}
        self._spiders: dict[str, Coverage] = {}
        self._advice: dict[str, str] = {}
        self._examples = self._lines = 0
        self._modes: set[str] = set()
        self._added_fields: set[str] = set()
        self._skipped_pipelines = False

    def add(self, entry: Entry) -> None:
        self._lines += 1
        spider = self._spider(spider_of(entry))
        if "opened" in entry:
            self._spiders[spider].opened += 1
        if closed := entry.get("closed"):
            self._close(spider, closed)
        for omitted in entry.get("omitted", ()):
            group = self._group(spider, omitted["host"])
            group.kinds.update(dict.fromkeys(KINDS.keys() & omitted["kinds"], omitted["count"]))
            group.changes += omitted["count"]
        kinds = kinds_of(entry)
        if kinds or is_page(entry):
            url = entry.get("url") or ""
            group = self._group(spider, _host("/".join(url.split("/", 3)[:3])))
            group.pages += is_page(entry)
            if kinds:
                self._add_change(spider, group, kinds, entry)

    def add_unchecked(self, name: str, reason: str) -> None:
        self._spiders[self._spider(name)].fail(reason)

    def _spider(self, name: str) -> str:
        name = name[:_LONGEST_NAME]
        if name not in self._spiders:
            name = name if len(self._spiders) < 2 * MOST_GROUPS else OTHER_SPIDERS
            self._spiders.setdefault(name, Coverage())
        return name

    def _group(self, spider: str, host: str) -> _Tally:
        key = (spider, host[:_LONGEST_NAME] or NO_HOST)
        if key not in self._groups:
            key = key if len(self._groups) < MOST_GROUPS else (spider, OTHER_HOSTS)
            self._groups.setdefault(key, _Tally())
        return self._groups[key]

    def _close(self, spider: str, closed: dict[str, Any]) -> None:
        self._spiders[spider].close(closed)
        self._modes.add(closed.get("mode") or "")
        self._skipped_pipelines |= closed.get("pipelines") is False
        if len(self._added_fields) < EXAMPLES_A_KIND:
            self._added_fields.add((closed.get("added_field") or "")[:_LONGEST_NAME])

    def _add_change(self, spider: str, group: _Tally, kinds: list[str], entry: Entry) -> None:
        is_fix = any(KINDS[kind].verdict == FIXES for kind in kinds)
        is_guess = is_fix and changes.is_guess(entry.get("explanation") or "")
        group.kinds.update(kinds)
        group.changes += 1
        group.guessed += is_guess
        if entry.get("advice"):
            self._advice[spider] = entry["advice"][:_LONGEST_URL]
        held = group.examples.get(kinds[0], [])
        # As room runs short, it is kept for the first example of what matters.
        room = MOST_EXAMPLES // (4 if held or kinds[0] in changes.COSMETIC else 1)
        if len(held) < EXAMPLES_A_KIND and self._examples < room:
            self._examples += 1
        elif is_guess and (certain := next((e for e in held if not e["guessed"]), None)):
            held.remove(certain)  # a guess is what people want to check
        else:
            return
        is_old = not self._spiders[spider].opened
        example = {"kinds": kinds, **_texts(entry, is_old=is_old), "guessed": is_guess}
        group.examples[kinds[0]] = [*held, example]

    def result(self) -> dict[str, Any]:
        hosts: defaultdict[str, dict[str, _Tally]] = defaultdict(dict)
        for (spider, host), tally in self._groups.items():
            hosts[spider][host] = tally
        spiders, groups, totals = [], [], _Tally()
        for spider, coverage in sorted(self._spiders.items()):
            own = _Tally()
            for host, tally in sorted((hosts[spider] or {NO_HOST: _Tally()}).items()):
                own.include(tally)
                examples = [example for held in tally.examples.values() for example in held]
                groups.append(
                    {
                        "spider": spider,
                        "host": host,
                        **tally.describe(coverage),
                        "pages": tally.pages,
                        "examples": sorted(examples, key=_importance),
                    }
                )
            totals.include(own)
            spiders.append(self._describe_spider(spider, own, coverage))
        return {
            "version": 1,
            "lines": self._lines,
            "malformed": self.malformed,
            "notices": self._notices(),
            "limits": self._limits(),
            "kinds": ordered(totals.kinds),
            "spiders": sorted(spiders, key=_severity),
            "groups": sorted(groups, key=_severity),
        }

    def _describe_spider(self, spider: str, tally: _Tally, coverage: Coverage) -> dict[str, Any]:
        row = tally.describe(coverage)
        verdict = row["verdict"]
        found = deciding(tally.kinds, verdict).items()
        reason = ", ".join(counted(count, KINDS[kind].counted) for kind, count in found)
        if verdict == FIXES and tally.guessed:
            reason += f"; {tally.guessed:,} of them guessed"
        if not reason and tally.pages and not coverage.closed:
            reason = "no difference in pages; a report file holds no items"
        reason = reason or "no difference"
        if coverage.unreached:
            reason += f"; no page reached {coverage.unreached}"
        return {
            "spider": spider,
            **row,
            "reason": coverage.unchecked if verdict == NOT_CHECKED else reason,
            "advice": self._advice.get(spider),
            "checked": coverage.describe(tally.pages),
            "pages": coverage.pages if coverage.closed else tally.pages or None,
            "items": coverage.items if coverage.closed else None,
            "notes": coverage.notes,
        }

    def _notices(self) -> list[str]:
        notices = self.notices.copy()
        if unfinished := sum(coverage.is_unfinished for coverage in self._spiders.values()):
            notices.append(f"No closing line for a crawl of {counted(unfinished, 'spider{s}')}.")
        return notices

    def _limits(self) -> list[str]:
        """Only `compare` runs the spider both ways."""
        limits = []
        if changes.COMPARED in self._modes:
            limits.append(what_compare_missed(self._added_fields, self._skipped_pipelines))
        is_old = any(not (known.closed or known.unchecked) for known in self._spiders.values())
        if is_old or changes.AUDIT in self._modes:
            limits.append(what_an_audit_misses(self._added_fields or ["encoding_used"]))
        return limits


def _texts(entry: Entry, *, is_old: bool) -> dict[str, str]:
    before, after = entry.get("before") or "", entry.get("after") or ""
    if is_old and len(before) - LONGEST_TEXT in (1, 2) and before.endswith("…"):
        # 0.2.0 cut both sides to the same length, not at the same place.
        before, after = cut(before[:-1], after.removesuffix("…"), len(before) - 2)
    before, after = cut(before, after, 2 * LONGEST_TEXT)
    texts = {key: (entry.get(key) or "")[:_LONGEST_URL] for key in ("url", "field", "explanation")}
    if entry.get("traceback"):
        texts["traceback"] = entry["traceback"][-_LONGEST_TRACEBACK:]
    return {"before": before, "after": after, **texts}


def _importance(example: dict[str, Any]) -> tuple[bool, bool, int]:
    kind = example["kinds"][0]
    return KINDS[kind].verdict != LOOK_FIRST, not example["guessed"], RANK[kind]


def _severity(row: dict[str, Any]) -> tuple[int, int, bool, int]:
    kinds = deciding(row["kinds"], row["verdict"])
    urgency = min((KINDS[kind].urgency for kind in kinds), default=0)
    has_guess = row["verdict"] == FIXES and row["guessed"]
    return VERDICTS.index(row["verdict"]), urgency, not has_guess, -sum(kinds.values())
