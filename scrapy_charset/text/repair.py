"""Repair: rank the misreadings that are worth it, and undo the best if it wins clearly."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple, TypeVar

from ..language.encodings import CONTROL, UTF8, WESTERN, reread_as_utf8
from ..language.screen import MOST_CHARACTERS
from . import priors
from .allowance import Allowance, Spent
from .binary import is_binary
from .evidence import NO_EVIDENCE, Evidence, stated, vouched_for
from .judge import Judged
from .misreadings import UTF8_AS_WESTERN, is_legacy_guess
from .ranking import decide
from .screening import may_be_garbled, screen
from .shortcut import plainly_western
from .undoing import Layer, undo

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Repair:
    """One step of a repair: `text[start:end]` was `before`, and becomes `after`."""

    start: int
    end: int
    before: str
    after: str
    explanation: str


class Repaired(NamedTuple):
    text: str
    layers: tuple[Layer, ...] = ()
    suspect: int = 0  # words that are still garbled


def repair_text(text: _Value, encoding: str | None = None, read_as: str | None = None) -> _Value:
    """Undo mojibake, and change nothing else. What is not a string is returned as it is.

    *encoding* and *read_as* say what happened: text in the one was read as the other.

    >>> repair_text("CafetiÃ¨re"), repair_text("×àéíèê ñî ñâèñòêîì")
    ('Cafetière', 'Чайник со свистком')
    """
    evidence = stated(encoding, read_as)
    if not isinstance(text, str) or text.isascii() or not (evidence or may_be_garbled(text)):
        return text
    return repair(text, evidence).text  # type: ignore[return-value]


def explain_repair(
    text: str, encoding: str | None = None, read_as: str | None = None
) -> list[Repair]:
    """The steps that `repair_text` takes. Applied in order, they give its result.

    >>> explain_repair("Un cafÃ©")
    [Repair(start=6, end=8, before='Ã©', after='é', explanation='utf-8 read as windows-1252')]
    """
    evidence = stated(encoding, read_as)
    return steps_of(repair(text, evidence).layers) if evidence or may_be_garbled(text) else []


def steps_of(layers: Iterable[Layer]) -> list[Repair]:
    steps = []
    for layer in layers:
        words = layer.words
        # From the end, so that no step moves the span of a later one.
        for match in reversed([*layer.splitter.finditer(layer.before)]):
            if (new := words.get(old := match[0], old)) != old:
                head = _shared(old, new)
                tail = _shared(old[head:][::-1], new[head:][::-1])
                start, end = match.start() + head, match.end() - tail
                before, after = layer.before[start:end], new[head : len(new) - tail]
                steps.append(Repair(start, end, before, after, str(layer.misreading)))
    return steps


def _shared(one: str, other: str) -> int:
    """How many characters they start with alike."""
    return sum(takewhile(bool, map(eq, one, other)))


def repair(
    text: str,
    evidence: Evidence = NO_EVIDENCE,
    allowance: Allowance | None = None,
    *,
    only_utf8: bool = False,
) -> Repaired:
    """For text that the screen has not cleared, or that there is evidence about."""
    if is_binary(text):
        return Repaired(text, (), 1)
    current, allowance = text, allowance or Allowance(text)
    layers: list[Layer] = []
    suspects: list[str] = []  # words that are still garbled
    broken: list[str] = []  # words that a repair passed over
    unsure: set[str] = set()  # words that it spared, though nothing shows them to be right
    while not current.isascii() and (not layers or _may_hide_more(current, layers[-1])):
        if len(layers) > priors.MOST_LAYERS:
            suspects = [*layers[-1].words.values()]
            break
        if layers:  # the evidence was about what came in. What misread UTF-8 may do so twice.
            is_utf8 = layers[-1].misreading.written == UTF8
            evidence = vouched_for(layers[-1:]) if is_utf8 else NO_EVIDENCE
        is_stated = priors.STATED in evidence.values() and UTF8_AS_WESTERN not in evidence
        if is_stated or not (layer := plainly_western(current)):
            screened = screen(current)
            judged, doubted = decide(screened, evidence)
            if not judged:
                suspects = [word.text for word in doubted]
                break
            if broken and judged.misreading.written != UTF8:
                break  # any guess would improve on the remains of UTF-8
            if len(broken) > priors.MOST_BROKEN and _was_passed_over(judged, layers[-1]):
                suspects = broken
                break
            try:
                layer, lossy, spared = undo(current, judged, screened, allowance)
            except Spent:
                suspects = [word.text for word in judged.chosen]
                break
            # Legacy text with a byte missing may be out of step, or in another encoding.
            is_unsafe = lossy and is_legacy_guess(layer.misreading)
            if is_unsafe or not layer.words or (only_utf8 and layer.misreading.written != UTF8):
                suspects = [*layer.words, *lossy]
                break
            broken += lossy
            unsure.difference_update(layer.words)
            if _may_spare_garble(judged):
                unsure.update(spared)
        layers.append(layer)
        current = layer.after
    # Half a repair would hide the rest of the garble, and mends no word.
    if suspects and layers and not _mends_a_word(layers, suspects):
        return Repaired(text, (), len(suspects))
    suspect = len(suspects) or int(CONTROL.search(current) is not None)
    if not suspect and broken and broken[0] in current:
        if len(text) <= MOST_CHARACTERS:  # in a long text, one word does not hold back the rest
            return Repaired(text, (), len(broken))
        suspect = len(broken)
    return Repaired(current, tuple(layers), suspect or len(unsure))


def _may_hide_more(text: str, last: Layer) -> bool:
    written, read_as = last.misreading[:2]
    return may_be_garbled(text) or (
        written == UTF8 and read_as != WESTERN and bool(reread_as_utf8(text, read_as))
    )


def _may_spare_garble(judged: Judged) -> bool:
    """Could the words that this repair leaves alone be garbled all the same?"""
    if is_legacy_guess(judged.misreading):
        return judged.is_whole or judged.is_torn
    return judged.is_torn and judged.misreading.row == UTF8_AS_WESTERN


def _was_passed_over(judged: Judged, last: Layer) -> bool:
    """Is this the garble that the last repair left, and no deeper layer?"""
    is_same = judged.misreading.row == last.misreading.row
    return is_same and all(word.text in last.before for word in judged.chosen)


def _mends_a_word(layers: list[Layer], suspects: list[str]) -> bool:
    final, still_garbled = layers[-1].after, set(" ".join(suspects).split())
    changed = (new for layer in layers[::-1] for old, new in layer.words.items() if new != old)
    tried = islice(changed, priors.GLANCE)
    return any(still_garbled.isdisjoint(word.split()) and word in final for word in tried)
