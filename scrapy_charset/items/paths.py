"""The places in an item: how they are spelt, and which of them the settings name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..text.clean import Options
from ..values import Steps

_INDEX = re.compile(r"\[(?:\d*|\*)\]")


def spell_path(path: Iterable[object]) -> str:
    """As in `offers[0].name`."""
    return "".join([f"[{p}]" if type(p) is int else f".{p}" for p in path]).removeprefix(".")


def _without_indexes(spelt: str) -> str:
    return _INDEX.sub("", spelt).removeprefix(".")


class FieldRules:
    """CHARSET_SKIP_FIELDS and CHARSET_FIELD_STEPS.

    A rule names the end of a path, so it holds at any depth, and for every index.

    >>> rules = FieldRules(["raw"], {"sku": {"trim": True}, "offers[0].sku": {"trim": False}})
    >>> rules.steps_at(["shop", "offers", 7, "sku"]), rules.steps_at(["a", "raw"])
    ({'trim': False}, None)
    """

    def __init__(self, skipped: Iterable[str], steps: Mapping[str, Steps]) -> None:
        skipped = set(skipped)
        self._skipped = set(map(_without_indexes, skipped))
        self._steps: dict[str, Steps] = {}
        for rule, chosen in steps.items():
            plain = _without_indexes(rule)
            self._steps[plain] = {**self._steps.get(plain, {}), **chosen}
        # A key may hold dots and brackets itself, so any ending of a rule can be one.
        rules = [rule.split(".") for rule in {*skipped, *steps, *self._skipped, *self._steps}]
        self.last_keys = frozenset(".".join(r[at:]) for r in rules for at in range(len(r)))
        self.skipped_keys = frozenset(skipped)
        self._most_parents = max(map(len, rules), default=1) - 1
        self.has_paths = self._most_parents > 0

    def steps_at(self, path: Sequence[object]) -> Steps | None:
        """What the rules say of this very field, or None if it is skipped."""
        found: dict[str, Any] = {}
        ending = ""
        for key in reversed(_keys(path)[-1 - self._most_parents :]):
            ending = f".{key}{ending}"
            rule = _without_indexes(ending)
            if rule in self._skipped:
                return None
            found.update(self._steps.get(rule, {}))
        return found

    def narrowed(self, options: Options, path: Sequence[object]) -> Options | None:
        """For stored data, where a rule may hold a step back, and only the command adds one."""
        steps: dict[str, Any] = {}
        for depth in range(len(path)):
            if (own := self.steps_at(path[: depth + 1])) is None:
                return None
            steps.update(own)
        fewer = {step: value for step, value in steps.items() if value not in (True, "NFKC")}
        return options._replace(**{step: fewer[step] for step in fewer if getattr(options, step)})

    def context(self, path: Sequence[object]) -> tuple[object, ...]:
        """The part of *path* on which the rules for the fields inside it depend."""
        return tuple(_keys(path)[-self._most_parents :]) if self.has_paths else ()


def _keys(path: Sequence[object]) -> list[object]:
    return [key for key in path if type(key) is not int]
