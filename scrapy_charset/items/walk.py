"""Cleaning every string in an item, at any depth, copying only what changes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import DefragResult, ParseResult, SplitResult

from itemadapter import ItemAdapter
from scrapy import Item

from .. import compat
from ..text.clean import Cleaned, Options, clean
from ..text.evidence import Evidence, is_settled, vouched_for
from ..text.unescape import unescape
from ..values import Steps
from .caches import forget_cached
from .copying import with_values
from .kinds import is_multidict, is_tracked
from .metadata import declared_steps
from .paths import FieldRules
from .paths import spell_path as spell_path
from .rich_text import is_rich_text
from .running_text import is_running_text, outer_ends, trim_ends
from .typed_values import with_members, with_text

# Far beyond real data, and far from Python's recursion limit.
MAX_DEPTH = 100

_PLAIN = frozenset((int, float, bool, bytes, type(None)))
_MAPPINGS = (dict, MappingProxyType)
_SEQUENCES = (list, tuple, deque)
_SETS = (set, frozenset)
_UNTOUCHED = (Enum, DefragResult, ParseResult, SplitResult)
_NOTHING_DECLARED: Mapping[str, Steps] = {}

Path = tuple[object, ...]
# Has the last word on what a string becomes.
Fit = Callable[[str, Cleaned, Options], Cleaned]
# What strings that need no second look became, by all that went into cleaning them.
Settled = dict[tuple[str, Options], Cleaned]


class Finding(NamedTuple):
    """A string that was changed, or that needs a look."""

    path: str
    before: str
    cleaned: Cleaned


class Walk:
    """One pass over one item."""

    __slots__ = (
        "_done",
        "_evidence",
        "_fit",
        "_options",
        "_path",
        "_rules",
        "_unsteered",
        "findings",
        "in_place",
        "kept",
        "repeats",
        "settled",
        "too_deep",
    )

    def __init__(
        self,
        options: Options,
        rules: FieldRules,
        evidence: Evidence,
        fit: Fit | None,
        settled: Settled,
    ) -> None:
        self._fit = fit
        self._options, self._rules, self._evidence = options, rules, evidence
        self.settled = settled
        self._unsteered = None if rules.has_paths else options
        self._done: dict[object, tuple[Any, Any, Path]] = {}
        self._path: list[object] = []
        self.findings: list[Finding] = []
        self.in_place: list[tuple[Any, dict[Any, Any]]] = []  # what cannot be copied, and its edits
        self.repeats: list[tuple[Path, Path]] = []  # where a changed container was met, and again
        self.too_deep = False
        self.kept: Container[str] = ()  # strings that stay as they are

    def keys_met(self) -> set[Any]:
        met = (value for value, _, _ in self._done.values() if isinstance(value, _MAPPINGS))
        return set().union(*met)

    def visit(self, value: Any, ends: tuple[bool, bool] | None = None) -> Any:
        """*ends* says which ends of a string to trim, where the options trim neither."""
        if not isinstance(value, str):
            return value if type(value) in _PLAIN else self._visit_once(value)
        if type(value) is not str:
            return self._visit_subclass(value, ends)
        cleaned = self.settled.get((value, self._options)) if self.settled else None
        if cleaned is None:
            cleaned = clean(value, self._options, self._evidence)
            if cleaned.layers and is_settled(cleaned.layers[0]):
                self.settled[value, self._options] = cleaned
        if self._fit:
            cleaned = self._fit(value, cleaned, self._options)
        if ends:
            cleaned = trim_ends(cleaned, *ends)
        if value in self.kept:
            cleaned = Cleaned(value, suspect=cleaned.suspect or len(cleaned.layers))
        if (text := cleaned.text) == value:
            if not cleaned.suspect and "\ufffd" not in text:
                return value
            text = value
        self.findings.append(Finding(spell_path(self._path), value, cleaned))
        return text

    def _visit_subclass(self, value: str, ends: tuple[bool, bool] | None) -> str:
        if isinstance(value, Enum) or not issubclass(type(value), str):  # a proxy only says it is
            return value
        plain = str.__str__(value)  # its own methods may escape, or compare in another way
        text = self.visit(plain, ends)
        return value if text is plain else with_text(value, text)

    def _visit_once(self, value: Any) -> Any:
        """A container that is met again under the same rules gives the same copy."""
        path = self._path
        key: object = id(value)
        if self._options is not self._unsteered:
            key = (key, self._options, self._rules.context(path))
        if (known := self._done.get(key)) is not None:
            if known[1] is not value:
                self.repeats.append((known[2], tuple(path)))
            return known[1]
        if len(path) >= MAX_DEPTH:
            self.too_deep = True
            return value
        # Entered before the descent, so that a value that contains itself is met as it is.
        self._done[key] = (value, value, ())
        path.append(None)
        if isinstance(value, _MAPPINGS):
            fields = value.items() if type(value) is dict else _single_values(value)
            cleaned = self._visit_fields(value, fields, _NOTHING_DECLARED)
        else:
            cleaned = self._visit_container(value)
        path.pop()
        if cleaned is not value:
            self._done[key] = (value, cleaned, tuple(path))
        return cleaned

    def _visit_container(self, value: Any) -> Any:
        if isinstance(value, _UNTOUCHED):
            return value
        if isinstance(value, _SEQUENCES):
            options = self._options
            # `&nbsp;` between two words is a space too.
            plain = [*map(_unescaped, value)] if options.unescape else value
            if options.trim and is_running_text(plain):
                return self._visit_running_text(value, *outer_ends(plain))
            if options.trim and is_rich_text(value):
                self._options = options._replace(trim=False)
            cleaned = self._visit_members(value)
            self._options = options
            return cleaned
        if isinstance(value, _SETS):
            return self._visit_members(value)
        fields: Iterable[tuple[Any, Any]]
        if isinstance(value, Item):
            fields = compat.item_values(value).items()
        elif ItemAdapter.is_item(value):
            extras = getattr(value, "__pydantic_extra__", None) or {}
            fields = [*ItemAdapter(value).items(), *extras.items()]
        else:
            return value
        return self._visit_fields(value, fields, declared_steps(value.__class__))

    def _visit_members(self, container: Any) -> Any:
        members = []
        for index, member in enumerate(container):
            self._path[-1] = index
            members.append(self.visit(member))
        return with_members(container, members)

    def _visit_running_text(self, pieces: Any, first: int, last: int) -> Any:
        """Trimmed as the one string that its pieces make."""
        options, members = self._options, []
        self._options = options._replace(trim=False)
        for index, piece in enumerate(pieces):
            self._path[-1] = index
            is_inner = first < index < last
            members.append(self.visit(piece, None if is_inner else (index <= first, index >= last)))
        self._options = options
        return with_members(pieces, members)

    def _visit_fields(
        self, item: Any, fields: Iterable[tuple[Any, Any]], declared: Mapping[str, Steps]
    ) -> Any:
        changes = {}
        skipped, steered = self._rules.skipped_keys, self._rules.last_keys
        for name, old in fields:
            if name in skipped:
                continue
            self._path[-1] = name
            if name in steered or name in declared:
                new = self._visit_steered(old, declared.get(name))
            else:
                new = self.visit(old)
            if new is not old:
                changes[name] = new
        if not changes:
            return item
        if is_tracked(item):
            self.in_place.append((item, changes))
            return item
        return with_cleaned_values(item, changes)

    def _visit_steered(self, value: Any, declared: Steps | None) -> Any:
        if (steps := self._rules.steps_at(self._path)) is None:
            return value
        outer = self._options
        self._options = outer._replace(**{**(declared or {}), **steps})
        cleaned = self.visit(value)
        self._options = outer
        return cleaned


def clean_item(
    item: Any, options: Options, rules: FieldRules, stated: Evidence, fit: Fit | None
) -> tuple[Any, Walk]:
    """A cleaned copy. If one string shows how the item was garbled, the others are judged again."""
    walk = Walk(options, rules, stated, fit, {})
    cleaned = walk.visit(item)
    if not walk.findings:
        return cleaned, walk
    shown = (found.cleaned.layers[0] for found in walk.findings if found.cleaned.layers)
    vouched, keys = vouched_for(shown), walk.keys_met()
    if not vouched and keys.isdisjoint([found.before for found in walk.findings]):
        return cleaned, walk
    walk = Walk(options, rules, {**vouched, **stated}, fit, walk.settled)
    walk.kept = keys  # a value may name a key, as a table's list of columns does
    return walk.visit(item), walk


def with_cleaned_values(item: Any, values: Mapping[Any, Any]) -> Any:
    twin = with_values(item, values)
    if type(twin) is not dict:
        forget_cached(twin)
    return twin


def _single_values(mapping: Any) -> Iterable[tuple[Any, Any]]:
    """To set a key that has several values would drop the others."""
    fields: Iterable[tuple[Any, Any]] = mapping.items()
    if not is_multidict(mapping):
        return fields
    return [(key, value) for key, value in fields if len(mapping.getlist(key)) == 1]


def _unescaped(member: Any) -> Any:
    return unescape(member) if isinstance(member, str) else member
