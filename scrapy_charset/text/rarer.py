"""Repair of UTF-8 that was read as windows-1250, windows-1251, MacRoman and the like.

ftfy does the repair. It is shown only text that is valid UTF-8 in disguise, and its answer is
kept only if it is believable, because Ukrainian `Ні` and Italian `c’è` are such text too.
"""

from __future__ import annotations

import re

from .misreadings import RARER

# Fewer garbled characters than this can be chance.
_ENOUGH = 4
_PIECE = re.compile(r"[^ \n]+")
_NOT_ASCII = re.compile("[^\x00-\x7f]")
_MANY = re.compile("[^\x00-\x7f]{3}|[^\x00-\x7f](?:[\x00-\x7f]{0,40}[^\x00-\x7f]){3}")
_UNCOMMON = re.compile(
    "[^\x00-\x7f\xa0-\u017fƏơưȘ-țəʻʼ\u0300-\u0328Ά-ώЀ-џҐ-ӹԱ-ևא-״،-ي\u064b-\u06d5\u0780-\u07b1"
    "\u0900-\u1fff\u2002-\u2bff\u3000-\u33ff\u4e00-\ud7a3\ufe0f-\uffef\U0001f000-\U0001faff]"
)
_OUT_OF_PLACE = re.compile(
    "(?<=[a-zA-Z])[\u0370-\u1dff\u3400-\ud7a3]|[\u0370-\u1dff](?=[a-zA-Z])|(?<=[A-Z]{2})[à-öø-ÿư]"
)
# "PAROLĂ°": a word in capitals, then a sign.
_CAPITALS_THEN_SIGN = re.compile(r"(?<![a-z])[À-ÞĀ-ž][°²³®™©…”“»«’](?!\w)")


def repair_whole(text: str) -> str:
    """Undo one misreading of the whole string."""
    readings = [m.undo(text) or m.undo(m.restore_spaces(text)) for m in RARER if m.fits(text)]
    believable = {text for text in readings if text and _is_believable(text)}
    if not believable or not _NOT_ASCII.search(_CAPITALS_THEN_SIGN.sub("", text)):
        return text
    repaired = _ask_ftfy(text)
    if repaired != text and _is_believable(repaired):
        return repaired
    # ftfy knows no sign of some scripts, but this much valid UTF-8 is no accident.
    sure = {reading for reading in believable if _MANY.search(reading)}
    return sure.pop() if len(sure) == 1 else text


def repair_words(text: str) -> str:
    """Undo one misreading of single words that stand among sound ones."""
    return _PIECE.sub(lambda word: word[0] if word[0].isascii() else repair_whole(word[0]), text)


def _ask_ftfy(text: str) -> str:
    from ftfy import TextFixerConfig, apply_plan, fix_encoding_and_explain

    config = TextFixerConfig(
        decode_inconsistent_utf8=False, fix_c1_controls=False, replace_lossy_sequences=False
    )
    plan = fix_encoding_and_explain(text, config).explanation or []
    # Only its first layer: what lies beneath gets our own, more cautious, look.
    for index, (action, codec) in enumerate(plan):
        if action == "decode":
            return apply_plan(text, list(plan[: index + 1])) if "utf-8" in codec else text
    return text


def _is_believable(original: str) -> bool:
    count = len(_NOT_ASCII.findall(original))
    doubts = len(_UNCOMMON.findall(original)) + len(_OUT_OF_PLACE.findall(original))
    return doubts * _ENOUGH <= count
