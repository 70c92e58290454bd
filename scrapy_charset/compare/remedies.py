"""The settings that may avoid a difference. A replay tries each before it is advised."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple


class Remedy(NamedTuple):
    name: str
    value: Any
    undoes: tuple[str, ...] = ()  # tried only if the plugin made one of these kinds of change
    is_meta: bool = False

    def __str__(self) -> str:
        shown = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"the {self.name} meta key" if self.is_meta else f"{self.name} = {shown}"


# Broadest first: where either of two would do, the later one is advised.
REMEDIES = (
    Remedy("dont_redecode", True, is_meta=True),
    Remedy("CHARSET_REWRITE_BODIES", False, ("rewritten",)),
    Remedy("CHARSET_REPAIR_PAGES", False, ("repaired page",)),
    Remedy("CHARSET_REPAIR", False, ("repaired", "decoded")),
    Remedy("CHARSET_UNESCAPE", False, ("unescaped",)),
    Remedy("CHARSET_STRIP_INVISIBLE", False, ("invisible",)),
    Remedy("CHARSET_NORMALIZATION", "", ("normalized",)),
    Remedy("CHARSET_TRIM", False, ("trimmed",)),
    Remedy("CHARSET_ORIGINALS_FIELD", "", ("originals",)),
    Remedy("CHARSET_META", False),
    Remedy("CHARSET_FIELD", ""),
)
LAST_RESORT = "To avoid it, set CHARSET_ENABLED = False."


def advise(kinds: Collection[str], helps: Callable[[tuple[Remedy, ...]], bool]) -> str:
    """Start with every remedy that could matter, and drop each that is not needed."""
    needed = every = tuple(r for r in REMEDIES if not r.undoes or set(r.undoes) & set(kinds))
    for remedy in every:
        if (fewer := tuple(other for other in needed if other != remedy)) and helps(fewer):
            needed = fewer
    if needed == every and not helps(every):
        return f"No narrower setting avoided this. {LAST_RESORT}"
    return f"To avoid this, set {' and '.join(map(str, needed))} (tried in a replay)."
