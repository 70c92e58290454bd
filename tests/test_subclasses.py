"""Cleaned and labelled items keep their validation, and drop what they had cached."""

import dataclasses
import enum
import functools
import inspect
import pickle
import sys
import typing

import attrs
import orjson
import pydantic
import pydantic.v1
import pytest
import scrapy

from .crawling import Spider, crawl
from .samples import labelled
from .server import Reply, Server

DIRTY, CLEAN = " CafÃ© ", "Café"


@pydantic.dataclasses.dataclass(config={"validate_assignment": True, "extra": "forbid"})
class Validated:
    name: str
    stock: int = pydantic.Field(0, ge=0)

    @pydantic.field_validator("name")
    @classmethod
    def is_named(cls, name):
        assert name
        return name


class Inheriting(Validated):
    pass


@pydantic.dataclasses.dataclass(slots=True, config={"validate_assignment": True})
class Slotted:
    name: str = pydantic.Field(min_length=1)
    stock: pydantic.NonNegativeInt = 0


@pydantic.v1.dataclasses.dataclass(config={"validate_assignment": True})
class Older:
    name: pydantic.v1.constr(min_length=1)
    stock: pydantic.v1.NonNegativeInt = 0


class Shouting:
    __slots__ = ()

    @functools.cached_property
    def loud(self):
        return self.name.upper()


@attrs.frozen(cache_hash=True)
class SlottedAttrs:
    name: str

    @functools.cached_property
    def loud(self):
        return self.name.upper()


@attrs.frozen(cache_hash=True, slots=False)
class PlainAttrs(Shouting):
    name: str


@dataclasses.dataclass(frozen=True)
class Data(Shouting):
    name: str


class Model(pydantic.BaseModel, frozen=True):
    name: str

    @pydantic.computed_field
    @functools.cached_property
    def loud(self) -> str:
        return self.name.upper()


class Classic(scrapy.Item):
    name = scrapy.Field()

    @functools.cached_property
    def loud(self):
        return self["name"].upper()


VALIDATING = [Validated, Inheriting, Slotted, Older]
HASHED = [SlottedAttrs, PlainAttrs, Data, Model]


class Using(Spider):
    def parse(self, response):
        yield from (cls(name=DIRTY) for cls in VALIDATING)
        for cls in [*HASHED, Classic]:
            item = cls(name=DIRTY)
            before = (item.loud, hash(item))
            yield item
            yield {"inner": item}
            assert (item.loud, hash(item)) == before


class Checking:
    """In the crawl, since pickling would drop a cached hash."""

    def process_item(self, item, spider=None):
        cached = item["inner"] if isinstance(item, dict) else item
        for cls in HASHED:
            assert not isinstance(cached, cls) or cached in {cls(name=CLEAN)}
        return item


@pytest.fixture(scope="module")
def items():
    with Server() as server:
        urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
        return crawl(Using, {"ITEM_PIPELINES": {Checking: 1}}, urls=urls).items


@pytest.mark.parametrize("cls", VALIDATING)
def test_a_pydantic_dataclass_still_validates(items, cls):
    (item,) = (item for item in items if type(item) == cls)  # noqa: E721
    item.stock = "3"
    assert (item.name, item.stock, item.encoding_used) == (CLEAN, 3, "utf-8")
    assert item == cls(name=CLEAN, stock=3) == pickle.loads(pickle.dumps(item))
    replaced = dataclasses.replace(item, stock="4")
    assert (replaced.stock, replaced.encoding_used) == (4, "utf-8")
    for wrong in (
        lambda: setattr(item, "stock", -1),
        lambda: dataclasses.replace(item, name=""),
        lambda: type(item)(name="a", stock="many"),
    ):
        with pytest.raises(ValueError, match="validation error"):
            wrong()


@pytest.mark.parametrize("cls", [*HASHED, Classic])
def test_what_was_cached_is_worked_out_again(items, cls):
    unwrapped = (item["inner"] if isinstance(item, dict) else item for item in items)
    assert [item.loud for item in unwrapped if isinstance(item, cls)] == ["CAFÉ"] * 2


@pytest.mark.parametrize("cls", [SlottedAttrs, PlainAttrs])
def test_an_evolved_item_can_cache_its_hash(items, cls):
    (item,) = (item for item in items if isinstance(item, cls))
    assert hash(attrs.evolve(item, name="a")) == hash(cls("a"))


class Stored:
    def __init_subclass__(cls, table=None):
        cls.table, cls.cache = table, {}


@dataclasses.dataclass
class Book(Stored, table="books"):
    class State(enum.Enum):
        NEW = "new"

    name: str
    state: "State" = State.NEW


@dataclasses.dataclass(slots=True)
class SlottedBook:
    name: str


@dataclasses.dataclass(slots=True, frozen=True)
class FrozenBook:
    name: str


@attrs.define
class AttrsBook:
    name: str


class Table(pydantic.BaseModel):
    @classmethod
    def __pydantic_init_subclass__(cls):
        cls.table = ", ".join(cls.model_fields)


class ModelBook(Table):
    name: str


class Writing:
    """The ways in which pipelines list the fields of an item."""

    def process_item(self, item, spider=None):
        # From Python 3.14, an attrs instance has no annotations, with us or without.
        has_none = sys.version_info >= (3, 14) and isinstance(item, AttrsBook)
        seen = {
            "class": type(item).__name__,
            "orjson": orjson.loads(orjson.dumps(item)) if dataclasses.is_dataclass(item) else None,
            "annotations": [
                [*(type(item) if has_none else item).__annotations__],
                [*type(item).__annotations__],
                [*inspect.get_annotations(type(item), eval_str=True)],
            ],
            "hints": [*typing.get_type_hints(type(item))],
            "table": getattr(item, "table", None),
            "shares_cache": getattr(item, "cache", None) is Book.cache,
        }
        if isinstance(item, SlottedBook):
            del item.encoding_used
            seen["without"] = dataclasses.asdict(item)
        return seen


class Books(Spider):
    def parse(self, response):
        yield from (
            cls(name=DIRTY) for cls in (Book, SlottedBook, FrozenBook, AttrsBook, ModelBook)
        )


def test_a_labelled_item_shows_all_its_fields(server):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    items = crawl(Books, {"ITEM_PIPELINES": {Writing: 1}}, urls=urls).items
    seen = {item["class"]: item for item in items}
    values = {"name": CLEAN, "encoding_used": "utf-8"}
    book = seen.pop("Book")
    assert seen.pop("AttrsBook")["annotations"] == [["name"]] * 3
    assert [item["annotations"] for item in seen.values()] == [[[*values]] * 3] * 3
    assert [seen[name]["orjson"] for name in ("SlottedBook", "FrozenBook")] == [values] * 2
    assert seen["SlottedBook"]["without"] == {"name": CLEAN, "encoding_used": None}
    assert [book["hints"], *book["annotations"]] == [["name", "state", "encoding_used"]] * 4
    assert seen["ModelBook"]["table"] == "name, encoding_used"
    assert (book["table"], book["shares_cache"]) == ("books", False)


@attrs.define
class Unannotated:
    name = attrs.field()


class Plain(Spider):
    def parse(self, response):
        yield Unannotated(DIRTY)


def test_a_class_without_annotations_gains_none(server):
    (item,) = crawl(Plain, urls=server.serve({"page": Reply(b"ok", labelled("utf-8"))})).items
    assert (item.encoding_used, typing.get_type_hints(type(item))) == ("utf-8", {})
    assert type(item).__annotations__ == {}


@dataclasses.dataclass(slots=True)
class Delegating:
    extra: dict

    def __getattr__(self, name):
        try:
            return self.extra[name]
        except KeyError:
            raise AttributeError(name) from None


class Registering(type(scrapy.Item)):
    def __new__(mcs, name, bases, attrs):
        attrs["key"] = name.lower()
        return super().__new__(mcs, name, bases, attrs)

    def __init__(cls, name, bases, attrs):
        super().__init__(name, bases, attrs)
        cls.registered_as = [cls, attrs["key"], *attrs.get("fields", ())]


class Registered(scrapy.Item, metaclass=Registering):
    name = scrapy.Field()


class Unusual(Spider):
    def parse(self, response):
        yield from (Delegating({"name": DIRTY}), Registered(name=DIRTY))


def test_classes_with_hooks_of_their_own(server):
    items = crawl(Unusual, urls=server.serve({"page": Reply(b"ok", labelled("utf-8"))})).items
    delegating, registered = sorted(items, key=lambda item: type(item).__name__)
    assert (delegating, delegating.encoding_used) == (Delegating({"name": CLEAN}), "utf-8")
    assert registered.registered_as[0] is type(registered)
    assert dict(registered) == {"name": CLEAN, "encoding_used": "utf-8"}
