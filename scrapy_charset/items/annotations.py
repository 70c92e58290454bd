"""Pipelines list an item's fields by its class's annotations, so our subclass shows them all."""

from __future__ import annotations

import re

from ..reflection import own_annotations


def annotate(subclass: type, cls: type) -> None:
    try:
        own = own_annotations(cls)
    except TypeError:  # from Python 3.14, one such as `"str" | None` fails only when it is read
        return
    # Ours only where a field cannot be added without one: a table may have no such column.
    if not (both := {**own, **vars(subclass).get("__annotations__", {})}):
        return
    subclass.__annotations__ = _Annotations(both)
    # A quoted name is looked up in the class that has the annotation, and not in its bases.
    named = {"__type_params__", *re.findall(r"\w+", " ".join(map(str, own.values())))}
    for name in named & vars(cls).keys() - vars(subclass).keys():
        type.__setattr__(subclass, name, vars(cls)[name])


class _Annotations(dict[str, object]):
    """An instance inherits the nearest that there are, and a class inherits none."""

    def __get__(self, item: object, owner: type) -> dict[str, object]:
        inherited = filter(None, map(own_annotations, () if item is None else owner.__mro__[1:]))
        return {**next(inherited, {}), **self}
