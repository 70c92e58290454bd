"""What is known about a string from outside it: from the user, or from the strings beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from ..language.encodings import (
    UTF8,
    WESTERN,
    WIDE,
    is_ebcdic,
    is_seven_bit,
    reread_as_utf8,
    resolve_label,
)
from . import priors
from .binary import has_many_controls
from .misreadings import (
    DAMAGED,
    UTF8_AS_CENTRAL,
    UTF8_AS_WESTERN,
    Misreading,
    is_legacy_guess,
    table,
)

if TYPE_CHECKING:
    from .undoing import Layer

# Misreadings that are known to have happened, and what their stories cost instead.
Evidence = Mapping[Misreading, float]
NO_EVIDENCE: Evidence = {}


def repairable(label: str) -> str | None:
    """The encoding that *label* names, if it spells ASCII as ASCII, as both sides of garble do."""
    name = resolve_label(label)
    return None if not name or name in WIDE or is_seven_bit(name) or is_ebcdic(name) else name


@lru_cache(maxsize=256)
def stated(encoding: str | None, read_as: str | None = None) -> Evidence:
    """What the user's word covers. Raises LookupError for an unknown encoding."""
    written, misread = _name(encoding), _name(read_as)
    pairs = [(written, misread)] if written and misread else []
    if written and not misread:  # text in it was misread, or UTF-8 was read as it
        pairs = [(written, WESTERN), (UTF8, written)]
        pairs += [
            row[:2] for row in table() if row.written == written and written not in (UTF8, WESTERN)
        ]
    if misread and not written:
        pairs = [(UTF8, misread), *(row[:2] for row in table() if row.read_as == misread)]
    return {Misreading(*pair): priors.STATED for pair in pairs if pair[0] != pair[1]}


def _name(label: str | None) -> str | None:
    if label is not None and not repairable(label):
        raise LookupError(f"{label!r} is not an encoding that text can be repaired from")
    return label and repairable(label)


def vouched_for(layers: Iterable[Layer]) -> dict[Misreading, float]:
    """What repairs show about the strings beside them."""
    vouched: set[Misreading] = set()
    layers = list(layers)
    possible = _central_pages([one for one in layers if one.misreading.row in UTF8_AS_CENTRAL])
    for layer in layers:
        # The commonest garble needs no voucher, and stray controls show nothing about letters.
        if layer.margin < priors.CONVINCING or layer.misreading.row in (UTF8_AS_WESTERN, *DAMAGED):
            continue
        if is_legacy_guess(layer.misreading) and has_many_controls(layer.before):
            continue  # it may be a key, and no text
        rows = [row for row in possible if _gives_the_same(row, layer)] or [layer.misreading]
        # Garbled Polish makes more garbled Polish likely, but not garbled Romanian.
        vouched.update(Misreading(*row[:2], language=layer.misreading.language) for row in rows)
    # Sorted, so that the order of fields decides no tie. Windows' pages come first.
    return dict.fromkeys(sorted(vouched, reverse=True), priors.VOUCHED_FOR)


def _central_pages(layers: list[Layer]) -> list[Misreading]:
    """Which of the two Central European pages all these repairs leave open."""
    words = {word for layer in layers for word in layer.words}
    able = [row for row in UTF8_AS_CENTRAL if all(reread_as_utf8(w, row.read_as) for w in words)]
    convincing = [layer for layer in layers if layer.margin >= priors.CONVINCING]
    return [row for row in able if all(_gives_the_same(row, one) for one in convincing)] or able


def _gives_the_same(row: Misreading, layer: Layer) -> bool:
    return layer.misreading.row in UTF8_AS_CENTRAL and all(
        reread_as_utf8(old, row.read_as) == new for old, new in layer.words.items()
    )


def is_settled(layer: Layer) -> bool:
    """A long string that showed its own misreading has nothing to learn from its neighbours."""
    return len(layer.before) >= priors.SETTLED_LENGTH and layer.margin >= priors.CONVINCING


def vouched_again(stored: Iterable[Sequence[str]]) -> Evidence:
    """`vouched_for`'s result, from its keys as an undo file holds them."""
    return {Misreading(*names): priors.VOUCHED_FOR for names in stored}
