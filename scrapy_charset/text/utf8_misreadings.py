"""Proposals for UTF-8 that was read as something else, and for what then happened to it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import product

from ..language.encodings import (
    CONTROL,
    WESTERN,
    byte_numbers,
    from_utf8,
    reread_as_utf8,
    to_bytes,
    to_text,
)
from ..language.model import Costs, look, score
from ..language.scoring import language_priors
from . import priors
from .proposals import BLANKS, DIVIDERS, MARKS, WORD, Reading, Way, word_finder

# What software leaves in the place of a byte that it cannot spell.
_LOSS_MARK = "[?_\ufffd]"
_MAY_HAVE_OWN_TAIL = re.compile("[À-ſ‐-‟][\x80-\x9f]")
# UTF-8 has punctuation, currencies and `™` in three bytes, of which the first is E2.
_END_OF_A_SIGN = re.compile(
    r"""[-'"]?                                  # somebody may have put a plain one in its place
    ( [\x80\x82\x84] [\x80-\xbf]                # the other two,
    | €? [\x93\x94\x98\x99\x9c\x9d] )           # or the last of a dash or a quote
    """,
    re.VERBOSE,
)
_ENDS_A_VALUE = re.compile(r'\Z|[>,;|]|["<](?!\w)')  # no space is lost before these
# Thai and its neighbours, Chinese and Japanese put no blanks between words.
_ENDS_A_WORD = re.compile("(?![\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff])[^\\W\\d] ")
_LOOSE_ACCENT = re.compile(" [\u0300-\u036f]")  # what NFKC makes of `¨` and the like
_GREEK = "\u0370"  # the first script after Latin
_NOT_ASCII = re.compile("[^\x00-\x7f]+")


class Utf8Proposer:
    """For UTF-8 that was read in a single-byte code page."""

    def __init__(self, read_as: str) -> None:
        self._read_as = read_as
        self._lead, self._tail = self._spelling(0xC2, 0xF4), self._spelling(0x80, 0xBF)
        # An even number, so that CESU-8's pairs stay together.
        self._run = re.compile(f"(?={self._lead}){self._character(self._tail)}{{1,12}}")
        self._may_hold_one = re.compile(self._lead + self._tail).search
        self._broken = re.compile(
            f"({self._lead}(?:{self._tail}|{_LOSS_MARK}){{0,3}})|{self._tail}"
        )
        # Text without spaces is cut into words, between two characters.
        word = f"(?![{MARKS}])[^{BLANKS}{DIVIDERS}]{{1,{priors.JUDGED_CHARACTERS}}}"
        word += f"(?<![{MARKS}]){self._tail}{{0,3}}"
        word += f"(?:{self._spelling(0xED, 0xED)}{self._tail}{{2}})?"  # CESU-8's second half
        self.words = self._gapless_words = word_finder(word)
        self.ways: tuple[Way, ...] = (self._undo, self._drop_broken)
        if to_bytes("\xa0", read_as) == b"\xa0":
            self._gaps = bytes(
                b
                for b in range(0x80, 0xA0)
                if read_as.startswith("windows") and to_text(bytes([b]), read_as) == chr(b)
            )
            gapped = self._character(f"(?:{self._tail}| |\\Z)")
            self._gapped = re.compile(f"{self._run.pattern}|(?={self._lead})({gapped})")
            after_gap = f"(?:[{MARKS}{DIVIDERS}]{{0,4}}{word})?"
            self.words = word_finder(f"{word}(?:{self._gap()}{after_gap}){{0,8}}")
            self.ways = (self._undo, self._restore_blanks, self._drop_broken)
        if read_as == WESTERN:
            self.ways += (_drop_own_tails,)

    def _spelling(self, first: int, last: int) -> str:
        """A pattern for what the bytes from *first* to *last* turn into."""
        numbers = byte_numbers(self._read_as).items()
        return f"[{''.join(chr(code) for code, byte in numbers if first <= byte <= last)}]"

    def _leads(self) -> tuple[str, str, str]:
        return self._spelling(0xC2, 0xDF), self._spelling(0xE0, 0xEF), self._spelling(0xF0, 0xF4)

    def _character(self, tail: str) -> str:
        of_two, of_three, of_four = self._leads()
        return f"(?:{of_two}{tail}|{of_three}{tail}{{2}}|{of_four}{tail}{{3}})"

    def _gap(self) -> str:
        """A pattern for a space that may stand for one byte of a character."""
        places = (
            f"(?<={lead}{self._tail * before}) (?={self._tail * (tails - 1 - before)})"
            for tails, lead in enumerate(self._leads(), 1)
            for before in range(tails)
        )
        # Most words end in ASCII, and need none of the places tried.
        return f"(?<![!-~])(?= )(?:{'|'.join(places)})"

    def _undo_runs(self, word: str) -> str:
        return self._run.sub(lambda run: reread_as_utf8(run[0], self._read_as) or run[0], word)

    def _undo(self, word: str) -> Reading:
        if not self._may_hold_one(word):
            return Reading(word, is_partial=not word.isascii())
        if whole := reread_as_utf8(word, self._read_as):
            return Reading(whole)
        # In `Минск—Брест—Гомель`, each dash is valid with the letter after it on a Mac.
        # A pair for another script's letter shows nothing even once, as `аМ` in `МедиаМаркт`.
        runs = [] if self._read_as == WESTERN else self._run.findall(word)
        is_faint = all(len(run) == 2 and self._undo_runs(run) >= _GREEK for run in runs)
        prior = priors.FITTING_WORD_IN_PART * len(runs if is_faint else runs[1:])
        return Reading(self._undo_runs(word), prior, is_partial=True)

    def _drop_broken(self, word: str) -> Reading | None:
        """Whole characters are undone, and the remains of others count as lost."""
        between = self._run.split(word)
        if not self._broken.search("".join(between)):
            return None
        # Beside whole characters, a lone first byte is no odder than other remains.
        fewest = 1 if between[1:] else 2
        text, prior = self._drop_remains(between[0], fewest)
        for run, part in zip(self._run.findall(word), between[1:], strict=True):
            rest, more = self._drop_remains(part, fewest)
            text, prior = text + self._undo_runs(run) + rest, prior + more
        return Reading(text, priors.BROKEN_WORD + prior, is_lossy=True)

    def _drop_remains(self, text: str, fewest: int = 2) -> tuple[str, float]:
        parts, prior = self._broken.split(text), 0.0
        for remains in parts[1::2]:
            if remains is None:
                prior += priors.ORPHAN_BYTE
            else:
                amiss = len(remains) - 2 if len(remains) > 1 else fewest - 1
                prior += priors.LOST_CHARACTER + priors.LOST_BYTE * amiss
        return "".join(parts[::2]), prior

    def _restore_blanks(self, word: str) -> Reading | None:
        if not any(self._gapped.findall(word)):
            return None
        # What `strip` and `split` take for white space. Byte 85 is that only in Latin-1.
        blanks = b"\xa0\x85" if max(word) <= "\xff" else b"\xa0"
        # The bytes that the page has no character for get lost too, but leave no trace to go by.
        gaps = b"" if CONTROL.search(word) else self._gaps
        # So does a soft hyphen, which many programs remove.
        hyphen = b"" if "\xad" in word else to_bytes("\xad", self._read_as) or b""
        restored, is_lost = [], []
        guesses: list[str] = []

        def guess(match: re.Match[str]) -> str:
            found = self._completions(match[1], blanks) if match[1] else ()
            return found[0] if found else self._undo_runs(match[0])

        def restore(match: re.Match[str]) -> str:
            if not match[1]:
                return self._undo_runs(match[0])
            is_last = _ENDS_A_VALUE.match(word, match.end()) is not None
            if not (found := self._completions(match[1], blanks, is_last=is_last)):
                restored.append(False)
                return match[0]
            lost = [char + " " * (not is_last) for char in self._completions(match[1], gaps)]
            hyphens = self._completions(match[1], hyphen, is_last=is_last)
            choices = dict.fromkeys(found + lost, 0.0) | dict.fromkeys(hyphens, priors.LOST_HYPHEN)
            best = _likeliest(choices, match, lambda part: self._gapped.sub(guess, part))
            restored.append(best not in lost)
            is_lost.append(best not in found)
            guesses.extend(choices)
            return match[0] if best in lost else best

        text = self._gapped.sub(restore, word)
        afterwards = "trimmed or its spaces collapsed"
        prior = priors.LOST_BLANK * sum(restored)
        if not any(restored) or text.isspace():
            return Reading(word, guesses=len(guesses))
        is_partial = not (all(restored) and self._gapped.sub("", word).isascii())
        is_lossy = any(is_lost) or bool(_LOOSE_ACCENT.search(word))
        return Reading(text, prior, afterwards, is_lossy, is_partial, len(guesses))

    def _completions(self, gapped: str, missing: bytes, *, is_last: bool = True) -> list[str]:
        """What a character could be, if a space or its end stands for one of these bytes."""
        head, space, tail = (to_bytes(gapped, self._read_as) or b"").partition(b" ")
        chars = list(filter(None, (from_utf8(head + bytes([byte]) + tail) for byte in missing)))
        # The space may stand for both the byte and the end of the word.
        is_both = space and not tail and not is_last
        return chars + [f"{char} " for char in chars if is_both and not char.isspace()]


class MangledProposer(Utf8Proposer):
    def __init__(self) -> None:
        super().__init__(WESTERN)
        self.words, self.ways = self._gapless_words, (self._drop_all, _as_signs)

    def _drop_all(self, word: str) -> Reading:
        """Even whole characters may be wrong ones."""
        text, prior = self._drop_remains(word)
        valid = sum(len(self._undo_runs(run)) for run in self._run.findall(word))
        prior += priors.BROKEN_WORD + priors.VALID_BY_CHANCE * valid
        return Reading(text, prior, is_lossy=True)


class LowerCasedProposer(Utf8Proposer):
    def __init__(self) -> None:
        super().__init__(WESTERN)
        tail, lowered = self._tail[:-1] + "ÿ]", self._leads()[0].lower()
        self._run = re.compile(f"{self._character(tail)}|{lowered}{tail}")
        self.words, self.ways = self._gapless_words, (self._undo_lowering,)

    def _undo_lowering(self, word: str) -> Reading | None:
        guesses: list[str] = []

        def guess(part: str) -> str:
            return self._run.sub(lambda run: "".join(_before_lowering(run[0])[:1]), part)

        def restore(match: re.Match[str]) -> str:
            found = _before_lowering(match[0])
            guesses.extend(found if found[1:] else ())
            return _likeliest(dict.fromkeys(found, 0.0), match, guess) if found else match[0]

        text = self._run.sub(restore, word) if word.islower() else word
        return Reading(text, guesses=len(guesses))


class MultiByteProposer:
    """For UTF-8 that was read as GBK or the like."""

    words = WORD

    def __init__(self, read_as: str) -> None:
        self._read_as = read_as
        self.ways: tuple[Way, ...] = (self._undo,)

    def _undo(self, word: str) -> Reading:
        text = _NOT_ASCII.sub(lambda run: reread_as_utf8(run[0], self._read_as) or run[0], word)
        if text != word:
            return Reading(text, is_partial=reread_as_utf8(word, self._read_as) is None)
        # A byte that the encoding cannot read is lost, and those after it are out of step.
        data = to_bytes(word.replace("\ufffd", "").rstrip("?"), self._read_as) or b""
        first, *rest = data.decode(errors="replace").split("\ufffd")
        if len(first.encode()) - len(first) < priors.TELLING_TAILS:
            return Reading(word)
        prior = priors.BROKEN_WORD + priors.LOST_CHARACTER * max(1, len(rest))
        return Reading("".join([first, *rest]), prior, is_lossy=True)


@lru_cache(maxsize=4096)
def _before_lowering(garbled: str) -> list[str]:
    """What a character could be. š, œ and ž may have been capitals too, which are other bytes."""
    spellings = product(*({char, char.upper()} for char in garbled))
    chars = (reread_as_utf8("".join(spelling), WESTERN) for spelling in spellings)
    return sorted(c.lower() for c in chars if c and len(c) == 1 and not CONTROL.match(c))


def _drop_own_tails(word: str) -> Reading | None:
    """`ß\\x9f`: a letter, dash or quote, and then the last byte of its own UTF-8."""
    found = [
        pair for pair in _MAY_HAVE_OWN_TAIL.findall(word) if pair[0].encode()[-1] == ord(pair[1])
    ]
    for pair in set(found):
        word = word.replace(pair, pair[0])
    is_valid = (reread_as_utf8(pair, WESTERN) for pair in found)
    prior = sum(priors.HALF_MENDED if valid else priors.OWN_TAIL for valid in is_valid)
    return Reading(word, prior, "half mended") if found else None


def _as_signs(word: str) -> Reading:
    """`It\\x80\\x99s` and `"Yes"\\x9d` are commoner remains than any letter's."""

    def whole(end: re.Match[str]) -> str:
        return reread_as_utf8("â" + f"€{end[1]}"[-2:], WESTERN) or end[0]

    text, count = _END_OF_A_SIGN.subn(whole, word)
    return Reading(text, priors.END_OF_A_SIGN * count, is_lossy=True)


def _likeliest(
    choices: Mapping[str, float], match: re.Match[str], undo: Callable[[str], str]
) -> str:
    """The choice that reads best in the place of a match, between its undone neighbours.

    Each comes with the cost of its story.
    """
    first, *others = choices
    if not others:
        return first
    word, reach = match.string, priors.JUDGED_CHARACTERS // 3
    left = undo(word[max(0, match.start() - reach) : match.start()])
    right = undo(word[match.end() : match.end() + reach])
    may_be_initial = not left[-1:].isalpha() and "a" <= right[:1] <= "z"

    def cost(text: str) -> float:
        joining = priors.JOINED_LETTER * (may_be_initial and text[-1].isupper())
        scored = score((left + text + right).split(" "))
        is_split = right[:1].isalpha() and _ENDS_A_WORD.fullmatch(text)
        refund = priors.SCRIPT_AGAIN * look(text[0].lower()) if is_split else 0
        return Costs(scored).least(language_priors()) + choices[text] + joining - refund

    return min(choices, key=cost)
