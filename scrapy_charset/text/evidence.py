"""What is known about a string from outside it: from the user, or from the strings beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..language.screen import encoding_named
from . import misreadings, priors
from .codepages import WESTERN
from .legacy_misreadings import STRAY_CONTROLS
from .proposals import Misreading

if TYPE_CHECKING:
    from .repair import Layer

# Misreadings that are known to have happened, and what their stories cost instead.
Evidence = Mapping[Misreading, float]
NO_EVIDENCE: Evidence = {}


def stated(encoding: str | None, read_as: str | None = None) -> Evidence:
    """Raises LookupError for an unknown encoding."""
    if read_as is not None:
        written = encoding_named(encoding or "utf-8")
        return {Misreading(written, encoding_named(read_as)): priors.STATED}
    if encoding is None:
        return NO_EVIDENCE
    return dict.fromkeys(misreadings.involving(encoding_named(encoding)), priors.STATED)


def vouched_for(layers: Iterable[Layer]) -> dict[Misreading, float]:
    """What repairs show about the strings beside them."""
    convincing = (layer.misreading for layer in layers if layer.margin >= priors.CONVINCING)
    plain = (misreading._replace(afterwards="") for misreading in convincing)
    # The commonest garble needs no voucher, and stray controls show nothing about letters.
    useless = (Misreading("utf-8", WESTERN), *STRAY_CONTROLS)
    return {misreading: priors.VOUCHED_FOR for misreading in plain if misreading not in useless}


def vouched_again(stored: Iterable[Sequence[str]]) -> Evidence:
    """`vouched_for`'s result, from its keys as an undo file holds them."""
    return {Misreading(*names): priors.VOUCHED_FOR for names in stored}
