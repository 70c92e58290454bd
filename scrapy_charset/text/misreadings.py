"""Every misreading that could have produced a string."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from . import legacy_misreadings as legacy
from . import priors
from . import utf8_misreadings as utf8
from .codepages import WESTERN, code_pages
from .proposals import Misreading, Proposal
from .triggers import multi_byte_encodings, triggers


def whole_utf8(text: str) -> Iterator[Proposal]:
    """The code pages in which every byte of the text is part of valid UTF-8."""
    for page in triggers().pages(text):
        if page.undo(text) is not None:
            yield from islice(utf8.in_code_page(text, page), 1)


def proposals(text: str) -> Iterator[Proposal]:
    quick = triggers()
    for page in quick.pages(text):
        yield from utf8.in_code_page(text, page)
        if page.name == WESTERN:
            yield from utf8.lower_cased(text)
    for encoding in sorted(multi_byte_encodings(text)):
        yield from utf8.in_multi_byte(text, encoding)
    has_control = quick.control.search(text)
    if has_control or quick.run.search(text):
        yield from legacy.other_scripts(text)
    if has_control or quick.has_telltale(text):
        yield from legacy.latin(text)
    if has_control:
        yield from legacy.stray_controls(text)
    if quick.swapped.search(text):
        yield from legacy.swapped_cyrillic(text)


def proposals_for(text: str, misreadings: Iterable[Misreading]) -> Iterator[Proposal]:
    """For misreadings that are known to have happened, no trigger is needed."""
    for written, read_as, _ in misreadings:
        if written != utf8.UTF8:
            if read_as in code_pages():
                yield from legacy.misread(text, [written], read_as, priors.OTHER_SCRIPT_AS_WESTERN)
        elif read_as in code_pages():
            yield from utf8.in_code_page(text, code_pages()[read_as])
        else:
            yield from utf8.in_multi_byte(text, read_as)


def involving(encoding: str) -> list[Misreading]:
    """What "it was *encoding*" can mean: text in it was misread, or UTF-8 was read as it."""
    if encoding in (utf8.UTF8, WESTERN):
        return [Misreading(utf8.UTF8, WESTERN)]
    found = [Misreading(encoding, WESTERN), Misreading(utf8.UTF8, encoding)]
    return found + [Misreading(*pair) for pair in legacy.SWAPPED if pair[0] == encoding]
