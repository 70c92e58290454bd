"""Repair: misreadings propose edits, and the model with one table of priors accepts them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

from ..language.model import look
from . import misreadings, priors, suspects
from .codepages import WESTERN, code_pages
from .evidence import NO_EVIDENCE, Evidence, stated
from .judge import Judged, judge, word_gain
from .proposals import Edit, Misreading, Proposal
from .triggers import triggers
from .utf8_misreadings import UTF8

# Real text is garbled two or three times at most. A crafted string can peel off one
# character a round, which would take quadratic time.
MOST_LAYERS = 8

_Value = TypeVar("_Value")
_AS_WESTERN = Misreading(UTF8, WESTERN)
_LONG_RUN = re.compile("[^\x00-\x7f]{8}")
_INNER_CAPITAL = re.compile("[a-z][À-Þ]")
_ASCII_LETTER = re.compile("[a-zA-Z]")


@dataclass(frozen=True, slots=True)
class Repair:
    """One step of a repair: `text[start:end]` was `before`, and becomes `after`."""

    start: int
    end: int
    before: str
    after: str
    explanation: str


class Layer(NamedTuple):
    """One misreading, undone."""

    before: str
    after: str
    misreading: Misreading
    margin: float
    edits: list[Edit] | None = None  # None if every word beyond ASCII was undone


class Repaired(NamedTuple):
    text: str
    layers: tuple[Layer, ...] = ()
    suspect: int = 0  # words that are still garbled


def repair_text(text: _Value, encoding: str | None = None, read_as: str | None = None) -> _Value:
    """Undo mojibake, and change nothing else. What is not a string is returned as it is.

    *encoding* says what happened: text in it was read as Latin-1, or UTF-8 was read as it.

    >>> repair_text("CafetiÃ¨re"), repair_text("×àéíèê ñî ñâèñòêîì")
    ('Cafetière', 'Чайник со свистком')
    """
    evidence = stated(encoding, read_as)
    if not isinstance(text, str) or text.isascii():
        return text
    return repair(text, evidence).text  # type: ignore[return-value]


def explain_repair(
    text: str, encoding: str | None = None, read_as: str | None = None
) -> list[Repair]:
    """The steps that `repair_text` takes. Applied in order, they give its result.

    >>> explain_repair("Un cafÃ©")
    [Repair(start=6, end=8, before='Ã©', after='é', explanation='utf-8 read as windows-1252')]
    """
    steps = []
    for layer in repair(text, stated(encoding, read_as)).layers:
        edits = layer.edits
        if edits is None:
            edits = next(misreadings.proposals_for(layer.before, [layer.misreading])).edits
        # From the end, so that no step moves the span of a later one.
        for start, end, new, *_ in reversed(edits):
            steps.append(Repair(start, end, layer.before[start:end], new, str(layer.misreading)))
    return steps


def repair(text: str, evidence: Evidence = NO_EVIDENCE, *, triggered: bool = False) -> Repaired:
    """*triggered* says that the caller has already found that the text may be garbled."""
    may_be_garbled = triggers().may_be_garbled
    current = text
    layers: list[Layer] = []
    for _ in range(MOST_LAYERS + 1):
        if current.isascii() or not (triggered or evidence or may_be_garbled(current)):
            return Repaired(current, tuple(layers))
        layer, suspect = _plainly_western(current), 0
        if layer is None:
            layer, suspect = _rank(current, evidence)
        if layer is None:
            return Repaired(current, tuple(layers), max(suspect, suspects.count_noise(current)))
        layers.append(layer)
        current = layer.after
        evidence, triggered = NO_EVIDENCE, False  # they speak of what the string came as
    return Repaired(text, (), 1)


def _plainly_western(text: str) -> Layer | None:
    """A shortcut for the commonest garble, where the ranking could have no other outcome."""
    page = code_pages()[WESTERN]
    if (original := page.undo(text)) is None:
        return None
    saved = 0.0
    for word, undone in zip(text.split(" "), original.split(" "), strict=True):
        if word == undone:
            continue
        if _LONG_RUN.search(word):  # four characters of valid UTF-8 are no accident
            saved += priors.PLAINLY_GARBLED
        elif _ASCII_LETTER.search(word) or saved < priors.PLAINLY_GARBLED:
            if (after := look(undone)) > priors.ODD_SHAPE / 2 and _INNER_CAPITAL.search(undone):
                return None  # another code page may explain it better
            gain = look(word) - after if _ASCII_LETTER.search(word) else 0
            if gain < priors.PLAINLY_GARBLED / (1 + (saved >= priors.PLAINLY_GARBLED)):
                gain = word_gain(word, undone)
            if gain < 0:
                return None
            saved += gain
    return Layer(text, original, _AS_WESTERN, saved) if saved >= priors.PLAINLY_GARBLED else None


def _rank(text: str, evidence: Evidence) -> tuple[Layer | None, int]:
    """The repair to make, or else how many words are garbled beyond a safe repair."""
    ranking = [] if evidence else _ranked(text, misreadings.whole_utf8(text), evidence)
    best = ranking[0][0] if ranking else None
    if not best or best.margin < priors.DECISIVE or len(best.edits) < len(best.proposal.edits):
        proposals = chain(misreadings.proposals_for(text, evidence), misreadings.proposals(text))
        ranking = _ranked(text, proposals, evidence)
    if not ranking or ranking[0][0].margin <= 0:
        return None, 0
    (best, result), *rest = ranking
    rival = next((judged for judged, other in rest if other != result), None)
    is_close = rival is not None and best.margin - rival.margin < priors.RUNNER_UP
    is_guess = (
        best.proposal.misreading.written != UTF8 and best.proposal.prior > priors.STRAY_CONTROL
    )
    if best.proposal.is_lossy or (is_guess and is_close):
        return None, len(best.edits)
    return Layer(text, result, best.proposal.misreading, best.margin, best.edits), 0


def _ranked(
    text: str, proposals: Iterable[Proposal], evidence: Evidence
) -> list[tuple[Judged, str]]:
    """Each proposal that has a chance, with its result, the best first."""
    ranking, seen = [], set()
    for proposal in proposals:
        known = evidence.get(proposal.misreading._replace(afterwards=""))
        prior = proposal.prior if known is None else min(known, proposal.prior)
        key = (proposal.misreading.written, *(edit[:3] for edit in proposal.edits))
        judged = None if key in seen else judge(text, proposal, prior)
        seen.add(key)
        if judged and (judged.reads_well or known is not None):
            ranking.append((judged, _apply(text, judged.edits)))
    return sorted(ranking, key=lambda pair: -pair[0].margin)


def _apply(text: str, edits: list[Edit]) -> str:
    parts, at = [], 0
    for edit in edits:
        parts += [text[at : edit.start], edit.new]
        at = edit.end
    return "".join([*parts, text[at:]])
