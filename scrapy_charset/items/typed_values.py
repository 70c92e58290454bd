"""Cleaned strings and containers, of the types that later pipelines expect."""

from __future__ import annotations

import copy
from collections import deque
from contextlib import suppress
from operator import is_
from typing import Any

from .caches import forget_cached
from .copying import get_state, is_plain_container, set_state, state_values, with_own_indexes
from .kinds import is_tied_to_its_text

_BASES = (list, tuple, set, frozenset, deque)
_COPY_METHODS = ("__copy__", "__reduce__", "__reduce_ex__")


def with_members(container: Any, members: list[Any]) -> Any:
    """A container of the same type, whatever its constructor takes."""
    if all(map(is_, members, container)):
        return container
    base = _base_of(container)
    plain = deque(members, container.maxlen) if base is deque else base(members)
    if type(container) is base or not issubclass(type(container), base):  # a proxy says that it is
        return plain
    can_replace = base is list and _overrides(container, "__setitem__")
    makers = [_place_by_place, _refilled] if can_replace else [_refilled]
    if not _is_tied_to_its_members(container):
        others = [_past_its_methods, _from_its_constructor]
        makers += reversed(others) if _indexes(container) else others
    for make in makers:
        with suppress(Exception):
            twin = make(container, members)
            kept = base(iter(twin))  # it may drop more than repeats, or keep them elsewhere
            if kept == plain or kept == base(dict.fromkeys(plain)):
                return twin
    raise TypeError(f"a {type(container).__name__} cannot be copied with other members")


def _base_of(container: Any) -> Any:
    return next(base for base in _BASES if isinstance(container, base))


def _indexes(container: Any) -> set[str]:
    """The attributes in which it holds all its members a second time."""
    members = set(map(id, container))
    return {
        name
        for values in get_state(container)
        for name, kept in values.items()
        if is_plain_container(kept)
        and members.issubset(map(id, [*kept, *getattr(kept, "values", tuple)()]))
    }


def _is_tied_to_its_members(container: Any) -> bool:
    """They point back at it, or it has stored their hash. Only its own methods can mend that."""
    if any(value is container for member in container for value in state_values(member)):
        return True
    try:
        return any(
            type(kept) is int and kept == hash(container) for kept in state_values(container)
        )
    except TypeError:
        return False


def _place_by_place(container: Any, members: list[Any]) -> Any:
    """What a list knows of each place, such as a comment, stays."""
    twin = _copy_to_change(container, "__setitem__")
    for index, (old, new) in enumerate(zip(container, members, strict=True)):
        if new is not old:
            twin[index] = new
    return twin


def _refilled(container: Any, members: list[Any]) -> Any:
    twin = _copy_to_change(container, "clear")
    twin.clear()
    (twin.update if isinstance(twin, set) else twin.extend)(members)
    return twin


def _copy_to_change(container: Any, method: str) -> Any:
    if any(_overrides(container, name) for name in _COPY_METHODS):
        twin = copy.copy(container)
    elif _overrides(container, method):  # it keeps something in step with its members
        twin = with_own_indexes(_past_its_methods(container, list(container)), container)
    else:
        raise TypeError("its methods would act on what it knows of the old members")
    if twin is container:
        raise TypeError("read-only")
    return twin


def _overrides(container: Any, method: str) -> bool:
    return getattr(type(container), method, None) is not getattr(_base_of(container), method, None)


def _past_its_methods(container: Any, members: list[Any]) -> Any:
    base = _base_of(container)
    twin = base.__new__(type(container), members)
    if base not in (tuple, frozenset):
        base.__init__(twin, *((members, container.maxlen) if base is deque else (members,)))
    set_state(twin, get_state(container))
    forget_cached(twin)
    return twin


def _from_its_constructor(container: Any, members: list[Any]) -> Any:
    twin = type(container)(members)
    if _indexes(container):  # it may have made those afresh, but knows nothing of other attributes
        state = get_state(container)
        for name in _indexes(twin):
            for values in state:
                values.pop(name, None)
        set_state(twin, state)
        forget_cached(twin)
    return twin


def with_text(string: str, text: str) -> str:
    """A string of the same type, as the users of BeautifulSoup, MarkupSafe and rdflib expect."""
    if is_tied_to_its_text(string):
        return text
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
