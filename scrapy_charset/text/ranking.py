"""The decision: which misreading explains a string best, and whether it wins clearly enough."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..language.encodings import CONTROL, UTF8, WESTERN, byte_numbers, to_bytes
from ..language.model import least_cost, look, model, score_token
from ..language.screen import is_common_by_chance
from ..language.tokens import LETTERS, count_non_ascii
from ..language.writers import UNSPACED
from . import priors
from .evidence import Evidence
from .judge import Judged, drops_only_letters, judge, loses_to_noise
from .misreadings import (
    CENTRAL_CONTROLS,
    DAMAGED,
    LOWER_CASED,
    MANGLED,
    UTF8_AS_CENTRAL,
    UTF8_AS_WESTERN,
    WESTERN_CONTROLS,
    Misreading,
    is_legacy_guess,
    table,
)
from .screening import Screened
from .weighing import Word, proposer_for, weigh

_ASCII_SIGNS = re.compile("[!-@[-`{-~]")
_ASCII = re.compile("[\0-\x7f]+")
_LATIN = re.compile("[a-zA-Z]")
_LAST_ELLIPSIS = re.compile(r"…(?!\w)")
_BLANK_END = re.compile(r"\A\s|\s\W*\Z")
# The last bytes of UTF-8's two double quotes, in their order: `œYes\x9d`.
_CUT_QUOTES = re.compile(r"(?<!\w)[â€\x80]?[œ\x9c].*\x9d")
# These are compiled on first use, since each class of Chinese characters takes milliseconds.
_AT_AN_END = rf"[ -~]*[a-zA-Z][{UNSPACED}]\W*|\W*[{UNSPACED}][a-zA-Z][ -~]*"
_TWO_SCRIPTS = "[a-zA-Z][\u0370-\u1cff\u3000-\uffef]"


class Ranked(NamedTuple):
    judged: Judged
    needed: float  # the margin

    @property
    def clearance(self) -> float:
        return self.judged.margin - self.needed


class Decision(NamedTuple):
    undo: Judged | None = None
    suspects: Sequence[Word] = ()  # words that are garbled, but stay as they are


def decide(screened: Screened, evidence: Evidence) -> Decision:
    sample = screened.sample
    likely = [row for row in screened.likely() if _has_a_chance(screened, row)]
    if MANGLED in likely:
        likely += [UTF8_AS_WESTERN, *DAMAGED]
    elif UTF8_AS_WESTERN in likely:
        likely.append(LOWER_CASED)
    likely += screened.valid()
    twins = _twins(screened, likely)
    likely = [row for row in likely if row not in twins]
    ranking = rank(sample, [*evidence, *likely], evidence) if evidence or likely else []
    if not ranking or ranking[0].judged.margin <= 0:
        return Decision()
    settled = twins.union(likely)
    rivals = rank(sample, (row for row in screened.rivals() if row not in settled), evidence)
    best, *rest = sorted(ranking + rivals, key=_by_clearance)
    judged = best.judged
    is_unvouched = is_legacy_guess(judged.misreading) and judged.misreading.row not in evidence
    if is_unvouched and all(map(_only_swaps_signs, _gaining(judged.chosen))):
        return Decision()
    if best.clearance <= 0:
        is_valid = judged.misreading.row == UTF8_AS_WESTERN and screened.is_valid(UTF8_AS_WESTERN)
        is_odd = any(_is_odd(w) or (is_valid and not w.text.isupper()) for w in judged.chosen)
        reads_badly = is_odd and judged.margin >= priors.SUSPICIOUS
        # Flagged, it keeps its bytes: cp850's `á` is a no-break space.
        is_near = (
            judged.margin > priors.MARGIN_IF_VOUCHED_FOR
            and best.needed == priors.MARGIN_OF_A_VOUCHED_GUESS
        )
        return Decision(suspects=judged.chosen if reads_badly or is_near else ())
    if evidence.get(judged.misreading.row) != priors.STATED and loses_to_noise(sample, judged):
        return Decision(suspects=judged.chosen)
    alike = [
        r for r in (best, *rest) if r.clearance >= 0 and _changes(r.judged) == _changes(judged)
    ]
    is_guess = all(
        r.needed >= priors.MARGIN_OF_A_GUESS and r.judged.misreading.row != LOWER_CASED
        for r in alike
    )
    is_torn = judged.is_torn and is_legacy_guess(judged.misreading) and len(screened.pieces) == 1
    if is_torn or any(
        _changes(rival.judged) != _changes(judged) and not _only_finds(rival.judged)
        for rival in rest
        if best.clearance - rival.clearance < priors.RUNNER_UP
        and (is_guess or _is_foreign_beside(judged, rival.judged))
    ):
        return Decision(suspects=judged.chosen)
    return Decision(judged)


def _is_foreign_beside(judged: Judged, rival: Judged) -> bool:
    """Where two sibling pages differ, only the rival's letters belong to its page's languages."""
    rows = judged.misreading.row, rival.misreading.row
    if {*rows} != {*UTF8_AS_CENTRAL}:
        return False
    ours, theirs = (set(filter(str.isalpha, "".join(_changes(j)))) for j in (judged, rival))
    is_foreign = to_bytes("".join(ours - theirs), rows[0].read_as) is None
    return is_foreign and bool(to_bytes("".join(theirs - ours), rows[1].read_as))


def _twins(screened: Screened, rows: list[Misreading]) -> set[Misreading]:
    """Rarer code pages that give the same valid UTF-8 as windows-1252 could only lose to it."""
    if not (UTF8_AS_WESTERN in rows and screened.is_valid(UTF8_AS_WESTERN)):
        return set()
    text, data = screened.unmarked, to_bytes(screened.unmarked, WESTERN)
    others = (row for row in table() if row.written == UTF8 and row.read_as != WESTERN)
    return {row for row in others if to_bytes(text, row.read_as) == data}


def rank(sample: str, misreadings: Iterable[Misreading], evidence: Evidence) -> list[Ranked]:
    """Those that change anything for the better, the best first."""
    ranking = []
    for misreading in dict.fromkeys(misreadings):
        if misreading == LOWER_CASED and not sample.islower():
            continue
        if misreading == CENTRAL_CONTROLS and not CONTROL.search(sample):
            continue
        prior = evidence[misreading] if misreading in evidence else table()[misreading].prior
        if judged := judge(sample, misreading, prior):
            ranking.append(Ranked(judged, _needed(judged, sample, evidence.get(misreading))))
    return sorted(ranking, key=_by_clearance)


def _by_clearance(ranked: Ranked) -> float:
    return -ranked.clearance


def _changes(judged: Judged) -> list[str]:
    return [word.reading.text for word in judged.chosen]


def _only_finds(judged: Judged) -> bool:
    """Damaged UTF-8 explains any odd word a little, and offers no text in its place."""
    return judged.misreading.written == UTF8 and all(w.reading.is_lossy for w in judged.chosen)


def _has_a_chance(screened: Screened, row: Misreading) -> bool:
    """Most alarms are false, and end here: even the word that raised it does not get better."""
    sample, is_plain = screened.sample, screened.gain(row) >= priors.PLAINLY_GARBLED
    if screened.is_valid(row) or (row == MANGLED and CONTROL.search(sample)):
        return True
    if is_plain and not byte_numbers(row.read_as):  # its worst words are those that lost bytes
        return True
    tries = priors.TRIED_WORDS if is_plain or row == UTF8_AS_WESTERN else 1
    kinds = [row, UTF8_AS_WESTERN, *[LOWER_CASED] * sample.islower()] if row == MANGLED else [row]
    runs = screened.worst_runs(row)[:tries]
    # UTF-8 in another code page, and then damaged, is too costly a story for faint signs to pay.
    is_faint = not is_plain and is_common_by_chance(row.written, row.read_as)
    bar = priors.PLAINLY_GARBLED if is_faint else priors.A_CHANCE
    for kind in kinds:
        for word in _words_with(runs, proposer_for(kind).words.findall(sample), tries):
            if (weighed := weigh(word, kind)) and weighed.gain > bar:
                return True
    return False


def _words_with(runs: list[str], words: list[str], most: int) -> Iterable[str]:
    """A few for each run. A run that reaches across words stands for the first of them."""
    found: list[str] = []
    for run in runs:
        inside = run.strip()
        whole = [word for word in words if inside in word][:most]
        found += whole or [word for word in words if run[1:2] in word][:1]
    return dict.fromkeys(found)


def _needed(judged: Judged, sample: str, known: float | None) -> float:
    """The margin by which a reading has to beat the string as it is."""
    row, words = judged.misreading.row, judged.chosen
    if known == priors.STATED:
        return 0
    if row.written != UTF8 and _CUT_QUOTES.search(sample) and _has_only_quotes_bytes(words):
        return priors.MARGIN_OF_ODD_TEXT
    if not byte_numbers(row.read_as) and all(map(_stays_odd, words)):
        return priors.MARGIN_OF_ODD_TEXT
    if is_legacy_guess(row) and all(map(_gains_a_blank, _gaining(words))):
        return priors.MARGIN_OF_ODD_TEXT
    if is_legacy_guess(row) and row.read_as != WESTERN and all(map(_loses_capitals, words)):
        return priors.MARGIN_OF_A_NAME
    if is_legacy_guess(row) and any(map(_loses_a_letter, words)):
        return priors.MARGIN_OF_A_NAME
    if known is not None and row.written == UTF8 and all(map(_loses_its_shape, words)):
        return priors.MARGIN_OF_A_NAME
    if known is not None:
        is_guess = is_legacy_guess(row)
        return priors.MARGIN_OF_A_VOUCHED_GUESS if is_guess else priors.MARGIN_IF_VOUCHED_FOR
    if row.written == WESTERN and all(map(_is_only_wide, words)):
        return priors.MARGIN_OF_ODD_TEXT
    if not byte_numbers(row.read_as) and _may_be_a_word_of_its_own(words, row):
        return priors.MARGIN_OF_A_NAME
    if row == WESTERN_CONTROLS:
        return priors.MARGIN
    if row in (MANGLED, CENTRAL_CONTROLS):
        return priors.MARGIN_OF_A_GUESS
    if row != UTF8_AS_WESTERN and all(_is_name(word.text) for word in words):
        return priors.MARGIN_OF_A_NAME
    if row.written != UTF8:
        return priors.MARGIN_OF_A_GUESS
    is_shown = any(_has_whole_character(word.text, row) for word in words)
    mixes_scripts = all(re.search(_TWO_SCRIPTS, word.reading.text) for word in words)
    is_doubtful = mixes_scripts or judged.misreading[:3] != UTF8_AS_WESTERN[:3]
    only_deletes = all(map(_only_deletes, words)) or drops_only_letters(words, row)
    if only_deletes or (is_doubtful and not is_shown):
        return priors.MARGIN_OF_A_BLANK
    is_guess = not is_shown or row == LOWER_CASED or all(map(_may_be_a_headline, words))
    return priors.MARGIN_OF_A_GUESS if is_guess else priors.MARGIN


def _gaining(words: list[Word]) -> list[Word]:
    return [word for word in words if word.gain > 0] or words


def _has_only_quotes_bytes(words: list[Word]) -> bool:
    odd = to_bytes(_ASCII.sub("", "".join(word.text for word in _gaining(words))), WESTERN)
    return odd is not None and {*odd} <= {*"“”".encode()}


def _gains_a_blank(word: Word) -> bool:
    """A blank costs next to nothing, so any odd first letter or last sign reads better as one."""
    return bool(_BLANK_END.search(word.reading.text) and not _BLANK_END.search(word.text))


def _loses_capitals(word: Word) -> bool:
    """Cyrillic code pages swap the cases, so a brand in capitals looks like a garbled word."""
    return word.text.isupper() and word.reading.text.islower()


def _loses_its_shape(word: Word) -> bool:
    """A right word in capitals can be valid UTF-8 for an odd one, as `TĂŞNAD` is for `TêNAD`."""
    return word.text.isupper() and look(word.reading.text) - look(word.text) > priors.ODD_SHAPE


def _loses_a_letter(word: Word) -> bool:
    """Shorter words cost less, so a right one can read better with a sign in a letter's place."""
    before, after = word.text, word.reading.text
    has_fewer = _count_letters(after) < _count_letters(before)
    return len(after) == len(before) and has_fewer and look(after) > look(before)


def _count_letters(word: str) -> int:
    """As the model does, for which `º` is a sign."""
    return sum(map(LETTERS.__contains__, word.translate(model().classes)))


def _only_swaps_signs(word: Word) -> bool:
    """Which sign fits between two words is the writer's business: `a≤b`, `a²b`, `Usage¶Run`."""
    both = _ASCII.sub("", word.text + word.reading.text)
    return not (_count_letters(both) or CONTROL.search(both))


def _is_only_wide(word: Word) -> bool:
    """A rare Chinese character reads better as any two letters. Real garble has more around it."""
    return not _LATIN.search(word.text) and len(word.reading.text) > len(word.text)


def _may_be_a_word_of_its_own(words: list[Word], row: Misreading) -> bool:
    """Is one character all that they show? Chinese puts no space in `mini包` or `USB轉hdmi`."""
    found = {char for word in words for char in re.findall(f"[{UNSPACED}]", word.text)}
    if len(found) != 1:
        return False
    is_everyday = least_cost(score_token(found.pop())) <= priors.EVERYDAY_CHARACTER
    signs = is_everyday, all(re.fullmatch(_AT_AN_END, word.text) for word in words)
    return all(signs) if row.written == UTF8 else any(signs)


def _may_be_a_headline(word: Word) -> bool:
    """`IRMÃ…` is valid UTF-8, but any word may be cut so. `ZEKÂ’YA` is too, if garbled twice."""
    is_one_pair = word.text.isupper() and count_non_ascii(word.text) == 2
    return is_one_pair and bool(
        _LAST_ELLIPSIS.search(word.text) or CONTROL.search(word.reading.text)
    )


def _only_deletes(word: Word) -> bool:
    """Less text always costs less, so turning a lone letter into nothing proves little."""
    after = word.reading.text
    return (
        not word.reading.is_lossy
        and set(after) < set(word.text)
        and not after[:1].isalnum()
        and not any(map(str.isalpha, after))
    )


def _has_whole_character(word: str, row: Misreading) -> bool:
    """One that holds a no-break space does not count: `é\\xa0½` is valid UTF-8 too."""
    undo = proposer_for(row).ways[0]
    return any((reading := undo(part)) and reading.text != part for part in word.split("\xa0"))


def _is_name(word: str) -> bool:
    """Capitalized, with no odd case or sign, and in one script."""
    parts = _ASCII_SIGNS.sub(" ", word).split()
    is_plain = all(part.isalpha() and (part.istitle() or part.islower()) for part in parts)
    return is_plain and not word.islower() and not re.search(_TWO_SCRIPTS, word)


def _stays_odd(word: Word) -> bool:
    parts = _ASCII_SIGNS.sub(" ", word.reading.text).split()
    return any(look(part) > priors.ODD_TEXT for part in parts if not part.isascii())


def _is_odd(word: Word) -> bool:
    return not _is_name(word.text) and look(word.text) - look(word.reading.text) > priors.ODD_SHAPE
