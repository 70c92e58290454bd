"""Repair of UTF-8 that was read as Latin-1 or windows-1252.

Some correct text is valid mojibake too: `NESTLÉ™`, `VÝŠKA`, `Spaß“`. So each run is asked two
questions. Could a writer have typed it? Is what it decodes to believable in its place?
"""

from __future__ import annotations

import re
import unicodedata

from .misreadings import WESTERN

_RUN = re.compile(WESTERN.sequence + "{1,1000}")
_SEQUENCE = re.compile(WESTERN.sequence)
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")

# What may follow a word's last letter, and what may also stand between two letters.
_CLOSING = "”“‘»«›‹®™©°²³¹†‡•"
_JOINING = "’´…–—·\xa0\xad"
_LONGEST_QUOTATION = 500
# The two letters before a final Å or Ã.
_NORDIC_ENDING = re.compile(r"(?:\W|\W[DFGLMNPRST]|[BS]L|[FGRT]R|[GKT]S|ST|SM|TV|IV|[ELMT]E|.P)$")
_PORTUGUESE_ENDING = re.compile(
    r"(?:\W[CFLRSV]|RM|NH|.Ç|EM|ST|AD|AN|OM|UP|IR|[AI]T|RF|[CRT]I|[AIU]B)$"
)
_CARONS = "ŠŽšž"
# The characters of living languages that one sequence alone may be trusted to mean.
_BELIEVABLE = re.compile(
    "[\x80-\u017fƏƒƠơƯưǍ-ǜȘ-țɐ-ɯʻʼˆˇ˘-˝\u0300-\u0328Ά-ώЀ-џҐ-ӹ\u1e00-\uffff\U00010000-\U0003ffff"
    "\U000e0000-\U000e01ef]"
)
# Byte A0 is a no-break space, which tidying turns into a space or drops.
_TAIL = f"[{WESTERN.characters(0x80, 0xBF)}]"
_LOST_SPACE = re.compile(f"[ÂÃÅÆÎÐÑÙ×] |[à-ï](?:{_TAIL} | {_TAIL})|ðŸ(?:{_TAIL} | {_TAIL})")
_SURELY_LOST_SPACE = re.compile(
    r"(?<=[a-z])[ÂÃ] |(?<=[a-z]{2}[.,:;!?])Â |(?<=\d)Â |(?<!\w)Ã  "
    r"|(?<!\w)Ã (?=(?:la|les?|une?|ce|partir|propos|tous|votre|s|quel[ea]s?)\b|l['’]|\d)"
)
_GRAVE_INSIDE_WORD = re.compile(r"(?:s|quel[ea]s?|quilo)\b")
_C1 = re.compile("[\x80-\x84\x86-\x9f]")
_C1_AS_1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}


def explains_all(text: str) -> bool:
    """Is every non-ASCII character part of something that could be this kind of mojibake?"""
    return not _BEYOND_ASCII.search(_RUN.sub("", text))


def repair_western(text: str) -> str:
    """Undo one misreading."""
    repaired = _repair_runs(text)
    if _LOST_SPACE.search(text):
        restored = _restore_spaces(text, beside_mojibake=repaired != text)
        if restored != text and (better := _repair_runs(restored)) != restored:
            return better
    return repaired


def _repair_runs(text: str) -> str:
    verdicts = [(run, *_judge(run)) for run in _RUN.finditer(text)]
    if not any(sure for _, _, sure in verdicts):
        return text
    # With no sound non-ASCII text beside them, the doubtful runs share the sure ones' fate.
    wholly = explains_all(text)
    parts, end = [], 0
    for run, original, sure in verdicts:
        if original is not None and (sure or wholly):
            parts += [text[end : run.start()], original]
            end = run.end()
    return "".join([*parts, text[end:]])


def _judge(run: re.Match[str]) -> tuple[str | None, bool]:
    """What a run would be repaired to, if anything, and whether it is surely mojibake."""
    original = WESTERN.undo(run[0])
    if original is None:
        return None, False
    text, (start, end) = run.string, run.span()
    before, after = text[max(0, start - 2) : start].rjust(2), text[end : end + 1]
    typed = all(_could_be_typed(match) for match in _SEQUENCE.finditer(text, start, end))
    if typed and len(original) < 3 and _is_absurd(before, original, after):
        return None, False
    if len(original) > 1:
        return original, not typed or len(original) > 2 or "\u0370" <= min(original) < "\u0460"
    if typed:
        return original, _is_likelier_garbled(run[0], before, text[end : end + 2])
    if _BELIEVABLE.match(original):
        return original, True
    if unicodedata.category(original) == "Cn":
        return None, False
    # "Ø±0.1" is no Arabic letter. Only bytes that nobody types vouch for a rare character.
    return original, bool(_C1.search(run[0])) or len(run[0]) > 2


def _could_be_typed(sequence: re.Match[str]) -> bool:
    """Is it a word's letter followed by punctuation, or by Š or Ž?"""
    text, (start, end) = sequence.string, sequence.span()
    lead, tail = text[start], text[start + 1 : end]
    before, after = text[max(0, start - 1) : start], text[end : end + 1]
    if before and before + tail in ("«»", "»«", "“”", "„“", "‘’", "‚‘", "‹›"):
        return True  # a letter in quotation marks
    if lead == "×":
        return tail in "\xa0½¼¾£¥€²³¹µ±…"
    if lead == "Â":
        return tail == "’" and after.isalpha()
    if lead.isupper() and before.islower() and before != "ß" and before.isascii():
        return False
    if lead.islower() and not (before.isalpha() or lead in "àéè" or before + tail == "\xa0\xa0»"):
        return False
    if lead == "Ã":  # only Portuguese ends words with it, and Ã“ and Ã’ are mostly Ó and Ò
        earlier = text[max(0, start - _LONGEST_QUOTATION) : start]
        closes = (tail == "“" and "„" in earlier) or (tail == "’" and "‘" in earlier)
        if not (before.isupper() and (closes or tail in "”»®™…–—\xa0" or tail + after == "’s")):
            return False
    if lead == "Å" and before and before in "AIOUY":  # no Nordic word ends so
        return False
    if lead == "ß" and tail in "²³¹":
        return True
    if any(char not in _CLOSING + _JOINING + _CARONS for char in tail):
        return False
    return tail[-1] not in _CLOSING or not after.isalpha()


def _is_absurd(before: str, original: str, after: str) -> bool:
    """Would the repair put a foreign letter, or a small one, into a word of Latin capitals?"""
    first, last = original[0], original[-1]
    if any(unicodedata.category(char) == "Cn" for char in original):
        return True
    if first.islower() and before.isalpha() and before.isupper():
        return True
    return (_is_latin_letter(before[-1]) and _is_foreign(first)) or (
        _is_latin_letter(after) and _is_foreign(last)
    )


def _is_latin_letter(char: str) -> bool:
    return char.isalpha() and char < "\u0250"


def _is_foreign(char: str) -> bool:
    return "\u0300" <= char < "\u1e00" or (
        char >= "\u2c00" and unicodedata.category(char)[0] != "P"
    )


def _is_likelier_garbled(sequence: str, before: str, after: str) -> bool:
    """The spellings that a writer could type, but that are far commoner as mojibake."""
    lead, tail = sequence[0], sequence[1:]
    if before[-1] in "«»“„‘‚‹" and tail in "»«”“’‘›":
        return False
    starts_word = not before[-1].isalpha()
    in_capitals = before.isalpha() and before.isupper()
    if lead in "ÄÅÈ" and tail in _CARONS:  # "ÅŸu", "MÄš": no language pairs these letters
        return tail.islower() or lead == "Å"
    if lead in "ÄÅÃ" and tail in "…’" and after[:1].isupper() and after != "S":  # "ULÃ…ST"
        return True
    if lead == "Å" and tail == "\xa0" and after[:1].isupper():  # "VÅ\xa0E", not "PÅ\xa0LAGER"
        return not _NORDIC_ENDING.search(before)
    if lead == "Ã" and tail in "–™" and not _PORTUGUESE_ENDING.search(before):  # "PIÃ™"
        return True
    if lead in "ÄÅ":  # "Å\xa0koda", "MÄ…ka"
        return after[:1].islower() and not in_capitals and tail not in "’–—"
    if lead == "Ã" and not in_capitals:  # "LÃ\xa0" is "Là", and "PÃ…" is "PÅ"
        portuguese = (
            before[-1] in "CFLRSV" and tail != "–" and (tail != "\xa0" or after[:1].isalpha())
        )
        return not portuguese
    if lead in "ÎÏÐÑ":  # a Greek or Cyrillic word of one letter
        return starts_word and tail not in "\xa0…’" + "ŠŽ"
    # Vietnamese, unless the word is "está" at the end of a quotation.
    return sequence.startswith("á»") and tail[1] in "‘“›‹†‡•™©«\xad"


def _restore_spaces(text: str, *, beside_mojibake: bool) -> str:
    """Put back the no-break spaces that were the second half of a character."""

    def restore(match: re.Match[str]) -> str:
        start, found = match.start(), match[0]
        whole = found.replace(" ", "\xa0")
        likely = beside_mojibake and _may_have_lost_space(text, start, found)
        if not (likely or _SURELY_LOST_SPACE.match(text, start)):
            return found
        # "à" ends its word, so the space stood for both itself and the word's end.
        following = text[match.end() : match.end() + 1]
        if found == "Ã " and following.isalnum() and _ends_word(text, start):
            return whole + " "
        return whole

    return _LOST_SPACE.sub(restore, text)


def _may_have_lost_space(text: str, start: int, found: str) -> bool:
    before = text[max(0, start - 2) : start]
    if found[0] in "ÂÃ":
        return not (before.isalpha() and before.isupper() and before.isascii())
    if found[0] == "Å":
        return text[start + 2 : start + 3].islower() and not before[-1:].isalpha()
    touches_garbled = _SEQUENCE.match(text, start + len(found)) or _BEYOND_ASCII.match(before[-1:])
    return bool(touches_garbled) or found[0] in "âð"


def _ends_word(text: str, start: int) -> bool:
    alone = not text[max(0, start - 1) : start].isalpha()
    return not (alone and _GRAVE_INSIDE_WORD.match(text, start + 2))


def repair_c1(text: str) -> str:
    """Undo windows-1252 read as Latin-1, which turns ’ – € into control characters."""
    if _C1.search(text) and max(text) <= "\xff":
        return text.translate(_C1_AS_1252)
    return text
