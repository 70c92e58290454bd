"""Repair: rank the misreadings that are worth it, and undo the best if it wins clearly."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple, TypeVar

from ..language.encodings import ASCII_BYTES, UTF8, WESTERN, byte_numbers, from_utf8, to_bytes
from ..language.model import look
from . import priors, screening
from .evidence import NO_EVIDENCE, Evidence, stated, vouched_for
from .judge import Judged, proposer_for, weigh
from .legacy_misreadings import CONTROL
from .misreadings import UTF8_AS_WESTERN, Misreading
from .proposals import Reading
from .ranking import decide, is_legacy_guess
from .screening import Screened, may_be_garbled

_SMALL_LETTER, _INNER_CAPITAL = re.compile("[a-z]"), re.compile("[a-z][À-Þ]")
_ASCII = frozenset(ASCII_BYTES.decode())
_Value = TypeVar("_Value")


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
    words: dict[str, str]  # what each garbled word became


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
        # From the end, so that no step moves the span of a later one.
        for match in reversed([*proposer_for(layer.misreading.row).words.finditer(layer.before)]):
            if (new := layer.words.get(old := match[0], old)) != old:
                head = len(commonprefix([old, new]))
                tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
                start, end = match.start() + head, match.end() - tail
                before, after = layer.before[start:end], new[head : len(new) - tail]
                steps.append(Repair(start, end, before, after, str(layer.misreading)))
    return steps


def repair(text: str, evidence: Evidence = NO_EVIDENCE, *, only_utf8: bool = False) -> Repaired:
    """For text that the screen has not cleared, or that there is evidence about."""
    current, suspect = text, 0
    layers: list[Layer] = []
    broken: list[str] = []  # words that a repair passed over
    while not current.isascii() and (not layers or may_be_garbled(current)):
        if len(layers) > priors.MOST_LAYERS:
            return Repaired(text, (), 1)
        if not (layer := _plainly_western(current)):
            screened = screening.screened(current)
            judged, suspect = decide(screened, evidence)
            if not judged:
                break
            layer, lossy = _undo(current, judged, screened)
            # Legacy text with a byte missing may be out of step, or in another encoding.
            is_unsafe = lossy and is_legacy_guess(layer.misreading)
            if is_unsafe or not layer.words or (only_utf8 and layer.misreading.written != UTF8):
                suspect = len(layer.words) + len(lossy)
                break
            broken += lossy
        layers.append(layer)
        current = layer.after
        # The evidence was about what the string came as. What misread UTF-8 may have done so twice.
        row = layer.misreading.row
        evidence = vouched_for([layer]) if row.written == UTF8 else NO_EVIDENCE
    suspect = suspect or int(CONTROL.search(current) is not None)
    if not suspect and broken and broken[0] in current:
        return Repaired(text, (), len(broken))  # half a repair would hide the rest
    return Repaired(current, tuple(layers), suspect)


def _plainly_western(text: str) -> Layer | None:
    """A shortcut for the commonest garble: it is valid UTF-8 throughout, and plainly so."""
    data = to_bytes(text, WESTERN) if len(text) <= priors.LONGEST_SHORTCUT else None
    if data is None or (original := from_utf8(data)) is None or _INNER_CAPITAL.search(original):
        return None  # another code page may explain an odd capital
    words = dict(zip(text.split(" "), original.split(" "), strict=True))
    unshown = set(original).difference(_ASCII)
    if len(unshown) >= priors.PLAIN_CHARACTERS:
        return Layer(text, original, UTF8_AS_WESTERN, priors.PLAINLY_GARBLED, words)
    # So few characters can be valid by chance, so each has to read better in one of its words.
    margin = -priors.UTF8_AS_WESTERN
    for word, undone in words.items():
        if not unshown.isdisjoint(undone) or (word != undone and margin < priors.PLAINLY_GARBLED):
            gain = look(word) - look(undone) if _SMALL_LETTER.search(word) else 0
            if len(word) - len(undone) >= priors.TELLING_TAILS:
                gain = priors.PLAINLY_GARBLED + priors.UTF8_AS_WESTERN
            elif gain < priors.PLAINLY_GARBLED:
                weighed = weigh(word, UTF8_AS_WESTERN)
                if not weighed or weighed.gain <= 0 or weighed.reading.text != undone:
                    return None
                gain = weighed.gain
            margin += gain
            unshown.difference_update(undone)
    is_plain = margin >= priors.PLAINLY_GARBLED
    return Layer(text, original, UTF8_AS_WESTERN, margin, words) if is_plain else None


def _undo(text: str, judged: Judged, screened: Screened) -> tuple[Layer, list[str]]:
    """The repair, and the words that have lost too much for it."""
    row = judged.misreading.row
    parts = proposer_for(row).words.split(text)
    distinct = dict.fromkeys(parts[1::2])
    readings = {word.text: word.reading for word in judged.chosen if word.text in distinct}
    if screened.sample is not text:
        known = {word.text for word in judged.chosen + judged.refused}
        others = (word for word in distinct if not word.isascii() and word not in known)
        readings |= _beyond_the_sample(others, judged, screened)
    words = {word: new.text for word, new in readings.items() if not new.is_lossy}
    parts[1::2] = map(words.get, parts[1::2], parts[1::2])
    layer = Layer(text, "".join(parts), judged.misreading, judged.margin, words)
    return layer, [word for word in readings if word not in words]


def _beyond_the_sample(
    words: Iterable[str], judged: Judged, screened: Screened
) -> Iterator[tuple[str, Reading]]:
    """These follow the sample if that was all garbled. If not, each has to show that it is."""
    row = judged.misreading.row
    is_whole = judged.is_whole and not screened.is_contradicted(row)
    undo = proposer_for(row).ways[0]
    # Damage is mended only if the sample had the same.
    mend = next((word.way for word in judged.chosen if word.reading.afterwards), None)
    for word in words:
        reading = (mend and mend(word)) or undo(word)
        if reading and reading.text != word and (is_whole or _is_telling(word, reading.text, row)):
            yield word, reading


def _is_telling(word: str, undone: str, row: Misreading) -> bool:
    """Does the word show the misreading on its own, at a glance?"""
    if row.written == UTF8 and len(word) - len(undone) >= priors.TELLING_TAILS:
        return True
    if not byte_numbers(row.read_as):  # too many pairs for the screen to remember
        return look(word[:40]) - look(undone[:40]) >= priors.ODD_SHAPE
    return screening.gain(word.replace("\xa0", " "), row) >= priors.TELLING_WORD
