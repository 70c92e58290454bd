"""The differences between a run without the plugin and a run with it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import merge
from itertools import groupby
from typing import NamedTuple

from ..recording.changes import Change
from ..report.verdicts import KINDS, LOOK_FIRST
from ..text.clean import Options, clean
from .explaining import Explainer
from .ledger import Ledger, Output, Sort, Value
from .pairing import pair
from .runs import Misreading
from .shapes import shape
from .variation import Variation, column, steady_parts
from .witness import ITEM_CLASS

_ABSENT = Value("absent", "(no such field)")
_LAST_INDEX = re.compile(r"\[\d+\]$")
_NOT_ALPHANUMERIC = re.compile("[^0-9A-Za-z]+")


class Difference(NamedTuple):
    url: str | None
    field: str | None
    change: Change
    traceback: str = ""

    @property
    def needs_a_look(self) -> bool:
        return KINDS[self.change.kinds[0]].verdict == LOOK_FIRST

    @property
    def place(self) -> tuple[str, str]:
        return self.change.kinds[0], column(self.field or "")


class _Page(NamedTuple):
    """The outputs of one sort that one page gave in each run."""

    off: list[Output]
    on: list[Output]
    control: list[Output]


class Judge:
    def __init__(
        self, off: Ledger, on: Ledger, control: Ledger | None, explainer: Explainer
    ) -> None:
        """*control* is a second run without the plugin, which shows what varies by itself."""
        self._ledgers = off, on, control or off
        self._explainer, self._explain = explainer, explainer.explain
        self.variation = Variation(off, control)

    def __iter__(self) -> Iterator[Difference]:
        for number, _ in groupby(merge(*(ledger.pages() for ledger in self._ledgers))):
            yield from _compare_errors(self._page(number, "error"))
            yield from self._compare_items(self._page(number, "item"))
            yield from _compare_requests(self._page(number, "request"))

    def _page(self, number: int, sort: Sort) -> _Page:
        return _Page(*(ledger.outputs(number, sort) for ledger in self._ledgers))

    def _key(self, simplify: Callable[[str], str]) -> Callable[[Output], Hashable]:
        return lambda item: frozenset(
            (path, simplify(value.text))
            for path, value in item.fields.items()
            if not (self.variation.covers(path) or self._explainer.is_added_field(path))
        )

    def _compare_items(self, page: _Page) -> Iterator[Difference]:
        keys = [self._key(str), self._key(_cleaned), self._key(_ascii_skeleton), _any]

        def distance(old: Output, new: Output) -> int:
            return sum(found.needs_a_look for found in self._compare_fields(old, new, old))

        for old, new, twin in _match(page, keys, distance):
            if old and new:
                yield from self._compare_fields(old, new, twin)
            elif old:
                why = "this item is lost with the plugin"
                yield Difference(old.url, None, Change(("missing",), _spell_item(old), "", why))
            elif new:
                why = "this item exists only with the plugin"
                yield Difference(new.url, None, Change(("added",), "", _spell_item(new), why))

    def _compare_fields(self, old: Output, new: Output, twin: Output) -> Iterator[Difference]:
        """*twin* is *old* as the control run has it."""
        unexplained: defaultdict[str, dict[str, tuple[Value, Value]]] = defaultdict(dict)
        for path in {**old.fields, **new.fields}:
            before, after, again = (item.fields.get(path, _ABSENT) for item in (old, new, twin))
            if after in (before, again) or self._explainer.is_label(path, before, after):
                continue
            if steady := steady_parts(before, again, after):
                before, after = steady
            elif self.variation.excuses(path, before, again, after):
                continue
            if change := self._explain(before, after, new.misreading):
                yield Difference(new.url, path, change)
            else:
                unexplained[_LAST_INDEX.sub("[]", path)][path] = before, after
        for values in unexplained.values():
            for path, change in self._as_reordered(values, new.misreading) or _as_altered(values):
                yield Difference(new.url, path, change)

    def _as_reordered(
        self, values: dict[str, tuple[Value, Value]], page: Misreading | None
    ) -> list[tuple[str, Change]]:
        """The members of a set, or of a sorted list, change places when they are mended."""
        if len(values) < 2:
            return []
        paths, (olds, news) = list(values), zip(*values.values(), strict=True)

        def distance(old: Value, new: Value) -> int:
            return old != new and not self._explain(old, new, page)

        keys = [str, lambda value: _cleaned(value.text), _any]
        pairs = [(olds[i], news[j], paths[j]) for i, j in pair(olds, news, keys, distance).items()]
        if any(distance(old, new) for old, new, _ in pairs):
            return []
        explained = (
            (path, self._explain(old, new, page)) for old, new, path in pairs if old != new
        )
        return [(path, change) for path, change in explained if change]


def _as_altered(values: dict[str, tuple[Value, Value]]) -> Iterator[tuple[str, Change]]:
    for path, (old, new) in values.items():
        why = "the spider or a pipeline gives another value"
        if old.type != new.type:
            why += f" ({old.type}, then {new.type})".replace("NoneType", "None")
        yield path, Change(("changed",), old.text, new.text, why)


def _match(
    page: _Page,
    keys: Sequence[Callable[[Output], Hashable]],
    distance: Callable[[Output, Output], int],
) -> Iterator[tuple[Output | None, Output | None, Output]]:
    """Each output without the plugin, with it, and in the control run."""
    off, on, control = page
    partners, twins = pair(off, on, keys, distance), pair(off, control, keys, distance)
    # Where their number varies by itself, only one that neither run had is a difference.
    counts = sorted((len(off), len(control)))
    for index, old in enumerate(off):
        twin = control[twins[index]] if index in twins else old
        if index in partners:
            yield old, on[partners[index]], twin
        elif len(on) < counts[0]:
            yield old, None, twin
    if len(on) > counts[1]:
        taken = set(partners.values())
        yield from ((None, new, new) for index, new in enumerate(on) if index not in taken)


def _compare_requests(page: _Page) -> Iterator[Difference]:
    keys = [
        _request,
        lambda output: shape(_request(output)),
        lambda output: _ascii_skeleton(shape(_request(output))),
        _any,
    ]
    for old, new, twin in _match(page, keys, lambda old, new: 0):
        before, after, again = (_request(one) if one else "" for one in (old, new, twin))
        if old and new:
            varies = again != before and (
                shape(again) != shape(before) or shape(before) == shape(after)
            )
            if after in (before, again) or varies:
                continue
            why = "this request goes out differently"
        else:
            why = f"this request is made only {'with' if new else 'without'} the plugin"
        yield Difference(twin.url, None, Change(("request",), before, after, why))


def _compare_errors(page: _Page) -> Iterator[Difference]:
    off, on, control = (Counter(error.fields["identity"] for error in run) for run in page)
    for errors, unmatched, side in (
        (page.on, on - (off | control), "with"),
        (page.off, (off & control) - on, "without"),
    ):
        for error in errors:
            if unmatched[error.fields["identity"]]:
                unmatched[error.fields["identity"]] -= 1
                why = f"only {side} the plugin: {error.fields['message'].text[:300]}"
                change = Change(("error",), "", "", why)
                yield Difference(error.url, None, change, error.fields["traceback"].text)


def _any(output: object) -> None:
    """The loosest key, under which anything may be paired."""


def _cleaned(text: str) -> str:
    return clean(text, Options(unescape=True)).text


def _ascii_skeleton(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def _request(output: Output) -> str:
    return output.fields["request"].text


def _spell_item(item: Output) -> str:
    fields = (field for field in item.fields.items() if field[0] != ITEM_CLASS)
    return ", ".join(f"{path}={value.text[:60]}" for path, value in fields)
