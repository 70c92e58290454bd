"""Cleaned strings and containers, of the types that later pipelines expect."""

from __future__ import annotations

import copy
from collections import deque
from contextlib import suppress
from operator import is_
from typing import Any

from .caches import forget_cached
from .copying import get_state, set_state

_BASES = (list, tuple, set, frozenset, deque)
_COPY_METHODS = ("__copy__", "__reduce__", "__reduce_ex__")


def with_members(container: Any, members: list[Any]) -> Any:
    """A container of the same type, whatever its constructor takes."""
    if all(map(is_, members, container)):
        return container
    base: Any = next(base for base in _BASES if isinstance(container, base))
    plain = deque(members, container.maxlen) if base is deque else base(members)
    if type(container) is base:
        return plain
    makers = [_through_its_methods]
    if not _is_tied_to_its_members(container):
        makers += [_past_its_methods, _from_its_constructor]
    for make in makers:
        with suppress(Exception):
            twin = make(container, plain)
            kept = base(iter(twin))  # it may drop more than repeats, or keep them elsewhere
            if kept == plain or kept == base(dict.fromkeys(plain)):
                return twin
    raise TypeError(f"a {type(container).__name__} cannot be copied with other members")


def _is_tied_to_its_members(container: Any) -> bool:
    """They point back at it, or it has stored their hash. Only its own methods can mend that."""
    if any(value is container for member in container for value in _state_values(member)):
        return True
    try:
        return any(
            type(kept) is int and kept == hash(container) for kept in _state_values(container)
        )
    except TypeError:
        return False


def _state_values(value: object) -> list[Any]:
    return [kept for values in get_state(value) for kept in values.values()]


def _through_its_methods(container: Any, plain: Any) -> Any:
    cls, base = type(container), type(plain)
    if any(getattr(cls, name, None) is not getattr(base, name, None) for name in _COPY_METHODS):
        twin = copy.copy(container)
    elif cls.clear is not base.clear:  # it keeps something in step with its members
        twin = _with_own_state(_past_its_methods(container, plain))
    else:
        raise TypeError("its methods would act on what it knows of the old members")
    if twin is container:
        raise TypeError("read-only")
    twin.clear()
    (twin.update if base is set else twin.extend)(list(plain))
    return twin


def _with_own_state(twin: Any) -> Any:
    """Or to empty it would empty the original's index too."""
    state = get_state(twin)
    for values in state:
        for name, kept in values.items():
            if isinstance(kept, (dict, *_BASES)):
                values[name] = copy.copy(kept)
    set_state(twin, state)
    return twin


def _past_its_methods(container: Any, plain: Any) -> Any:
    base: Any = type(plain)
    twin = base.__new__(type(container), plain)
    if base not in (tuple, frozenset):
        base.__init__(twin, *((plain, plain.maxlen) if base is deque else (plain,)))
    set_state(twin, get_state(container))
    forget_cached(twin)
    return twin


def _from_its_constructor(container: Any, plain: Any) -> Any:
    return type(container)(plain)


def with_text(string: str, text: str) -> str:
    """A string of the same type, as the users of BeautifulSoup, MarkupSafe and rdflib expect."""
    try:
        twin = str.__new__(type(string), text)
    except TypeError:  # a compiled type, such as lxml's, whose state cannot be copied
        return text
    gains_syntax = any(text.count(sign) > string.count(sign) for sign in "<>&'\"\\")
    if gains_syntax and hasattr(type(string), "__html__"):
        return text  # what was text must not become markup
    # Its own copy knows what to leave out, such as a place in a tree that does not hold the twin.
    state = get_state(copy.copy(string) if hasattr(type(string), "__copy__") else string)
    old = str.__str__(string)
    for values in state:
        for name, value in values.items():
            # A second spelling may be source that is written out unescaped, as tomlkit's is.
            if type(value) is str and value == old and not gains_syntax:
                values[name] = text
    set_state(twin, state)
    forget_cached(twin)
    # It may compare by a key that it worked out from the old text.
    return twin if (twin == text) == (string == old) else text
