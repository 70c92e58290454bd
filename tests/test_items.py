import collections
import copy
import csv
import dataclasses
import enum
import json
import pickle
import socket
import types
from importlib.metadata import version

import attrs
import pydantic
import pytest
import scrapy
from itemadapter import ItemAdapter
from lxml import etree
from sqlalchemy import create_engine, orm, select

from .crawling import HAS_START, Spider, crawl, page_name
from .samples import LEGACY, html, labelled
from .server import Reply, Server

DIRTY, CLEAN = " CafÃ©\u200b ", "Café"


class Classic(scrapy.Item):
    name = scrapy.Field()


class Declared(scrapy.Item):
    name = scrapy.Field()
    encoding_used = scrapy.Field()


@dataclasses.dataclass
class Data:
    name: str

    def __post_init__(self):
        self.built = getattr(self, "built", 0) + 1


@dataclasses.dataclass(frozen=True, slots=True, order=True)
class Frozen:
    name: str


@dataclasses.dataclass
class DataDeclared:
    name: str
    encoding_used: str = "unknown"


@attrs.define
class Attrs:
    name: str = attrs.field(validator=attrs.validators.instance_of(str))


@attrs.frozen
class AttrsFrozen:
    name: str


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")
    name: str
    _secret: int = pydantic.PrivateAttr(7)


class OpenModel(pydantic.BaseModel):
    name: str


@pydantic.dataclasses.dataclass
class ModelData:
    name: str


UNDECLARED = [Classic, Data, Frozen, Attrs, AttrsFrozen, Model, OpenModel, ModelData]
TYPES = [dict, collections.OrderedDict, Declared, DataDeclared, *UNDECLARED]
# With the oldest itemadapter, Scrapy cannot export a pydantic 2 model, with us or without.
UNEXPORTABLE = [Model, OpenModel] if version("itemadapter").startswith("0.8.") else []
EXPORTED = [cls for cls in TYPES if cls not in UNEXPORTABLE]
ONE_PAGE = {"page": Reply(b"caf\xe9", labelled("latin1"))}


class EveryType(Spider):
    def parse(self, response):
        originals = [cls(name=DIRTY) for cls in TYPES]
        yield from originals
        assert all(ItemAdapter(item)["name"] == DIRTY for item in originals)
        assert all(list(ItemAdapter(cls(name="")).field_names()) == ["name"] for cls in UNDECLARED)


@pytest.fixture(scope="module")
def every_type(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feeds")
    feeds = {
        str(folder / f"all.{kind}"): {"format": kind, "item_classes": EXPORTED}
        for kind in ("json", "csv", "xml")
    }
    feeds[str(folder / "frozen.csv")] = {"format": "csv", "item_classes": [Frozen]}
    with Server() as server:
        result = crawl(EveryType, {"FEEDS": feeds}, urls=server.serve(ONE_PAGE))
    return {type(item).__name__: item for item in result.items}, folder


def test_every_item_type_is_cleaned_and_labelled(every_type):
    items, _ = every_type
    for cls in TYPES:
        item = items[cls.__name__]
        assert isinstance(item, cls)
        assert (type(item) is cls) == (cls not in UNDECLARED)
        for twin in (item, copy.copy(item), copy.deepcopy(item), pickle.loads(pickle.dumps(item))):
            assert ItemAdapter(twin).asdict() == {"name": CLEAN, "encoding_used": "windows-1252"}


def test_items_still_behave_as_their_classes(every_type):
    items, _ = every_type
    assert items["Data"].built == 1
    assert items["Model"]._secret == 7
    assert Model.model_validate(items["Model"].model_dump()) == Model(name=CLEAN)
    assert items["OpenModel"].model_dump(exclude_unset=True)["encoding_used"] == "windows-1252"
    assert dataclasses.replace(items["Frozen"], name="x").encoding_used == "windows-1252"
    assert attrs.evolve(items["AttrsFrozen"], name="x").encoding_used == "windows-1252"
    assert len({items["Frozen"], copy.copy(items["Frozen"])}) == 1
    for name in ("Frozen", "AttrsFrozen"):
        with pytest.raises(AttributeError):
            items[name].name = "x"
    with pytest.raises(TypeError):
        copy.copy(items["Attrs"]).name = 1


def test_the_subclass_passes_for_the_class(every_type):
    items, _ = every_type
    for cls in UNDECLARED:
        item, twin, other = items[cls.__name__], cls(name=CLEAN), cls(name="other")
        assert {cls: "found"}[type(item)] == {type(item): "found"}[cls]
        assert item.__class__ in (cls,)
        assert (item == twin, twin == item, item == copy.copy(item)) == (True, True, True)
        assert (item != twin, item == other, other == item) == (False, False, False)
        assert "encoding_used" not in ItemAdapter(twin).field_names()
    assert {Frozen(CLEAN), AttrsFrozen(CLEAN)} == {items["Frozen"], items["AttrsFrozen"]}
    assert items["Classic"] == {"name": CLEAN, "encoding_used": "windows-1252"}
    assert sorted([items["Frozen"], Frozen("A"), Frozen("Z")])[1] is items["Frozen"]


def test_feeds_show_the_field(every_type):
    _, folder = every_type
    row = {"name": CLEAN, "encoding_used": "windows-1252"}
    rows = [row] * len(EXPORTED)

    def table(name):
        return list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))

    tree = etree.parse(str(folder / "all.xml")).getroot()
    assert [{field.tag: field.text for field in item} for item in tree] == rows
    assert json.loads((folder / "all.json").read_bytes()) == table("all.csv") == rows
    assert table("frozen.csv") == [row]


Point = collections.namedtuple("Point", "x y")


class Colour(str, enum.Enum):
    PADDED = " red "


def nested(text):
    return {
        "list": [text, [text, 1, None]],
        "tuple": (text, Point(text, 2.5)),
        "sets": [{text}, frozenset([text])],
        "queue": collections.deque([text], 3),
        "default": collections.defaultdict(list, {DIRTY * 2: text}),
        "items": [Classic(name=text), Frozen(text), AttrsFrozen(text), Model(name=text)],
        "untouched": [DIRTY.encode(), Colour.PADDED, range(3), Classic],
        "inner": {"raw": DIRTY},
    }


class Nesting(Spider):
    def parse(self, response):
        yield nested(DIRTY)


def test_any_depth_with_types_kept(server):
    result = crawl(Nesting, {"CHARSET_SKIP_FIELDS": "raw,other"}, urls=server.serve(ONE_PAGE))
    expected = {**nested(CLEAN), "encoding_used": "windows-1252"}
    assert result.items == [expected]
    assert repr(result.items[0]) == repr(expected)


class Awkward(Spider):
    def parse(self, response):
        loop = {"name": DIRTY}
        loop["self"] = loop
        yield loop
        deep, shared = [DIRTY], [DIRTY]
        for _ in range(3000):
            deep = [deep]
        for _ in range(80):
            shared = [shared, shared]
        yield {"name": DIRTY, "deep": deep, "shared": shared}
        yield {"name": DIRTY, "encoding_used": "the spider's own"}


def test_awkward_items_come_through(server):
    result = crawl(Awkward, {"LOG_LEVEL": "INFO"}, urls=server.serve(ONE_PAGE))
    assert [item["name"] for item in result.items] == [CLEAN] * 3
    assert result.charset_stats["too_deep"] == 1
    assert {item["encoding_used"] for item in result.items} == {"windows-1252", "the spider's own"}


class Growing(scrapy.Item):
    def __setitem__(self, key, value):
        if key not in self.fields:
            self.fields[key] = scrapy.Field()
        super().__setitem__(key, value)


class Elastic(scrapy.Item):
    fields = collections.defaultdict(scrapy.Field)

    def __setitem__(self, key, value):
        self._values[key] = value


class Widening(Spider):
    def parse(self, response):
        for cls in (Growing, Elastic):
            yield cls(a="1")
            yield from (cls(a="1", b=DIRTY) for _ in range(9))


class Extending:
    def process_item(self, item, spider=None):
        item["c"] = "3"
        return item


def test_items_that_grow_their_own_fields(server, tmp_path):
    feeds = {str(tmp_path / kind): {"format": kind} for kind in ("jsonl", "csv", "xml")}
    settings = {"FEEDS": feeds, "ITEM_PIPELINES": {Extending: 300}}
    crawl(Widening, settings, urls=server.serve(ONE_PAGE))
    rows = [json.loads(line) for line in (tmp_path / "jsonl").read_bytes().splitlines()]
    assert rows.count({"a": "1", "b": CLEAN, "c": "3", "encoding_used": "windows-1252"}) == 18
    assert len((tmp_path / "csv").read_bytes().splitlines()) == 21
    assert len(etree.parse(str(tmp_path / "xml")).getroot()) == 20


class ReadOnly(dict):
    def __setitem__(self, key, value):
        raise TypeError("read-only")

    def __reduce__(self):
        return type(self), (dict(self),)


class Tags(pydantic.RootModel[list[str]]):
    pass


class Lenient(pydantic.BaseModel, extra="allow"):
    pass


class Unusual(Spider):
    def parse(self, response):
        yield ReadOnly(name=DIRTY)
        yield Tags([DIRTY])
        yield Lenient(name=DIRTY)
        yield {"tags": Tags([DIRTY]), "view": types.MappingProxyType({"name": DIRTY})}


class Unviewing:
    def process_item(self, item, spider=None):
        return {**item, "view": dict(item["view"])} if type(item) is dict else item


def test_read_only_dicts_and_unusual_models(server):
    result = crawl(Unusual, {"ITEM_PIPELINES": {Unviewing: 300}}, urls=server.serve(ONE_PAGE))
    items = {type(item).__name__: item for item in result.items}
    assert items["ReadOnly"] == {"name": CLEAN, "encoding_used": "windows-1252"}
    assert items["Tags"].root == items["dict"]["tags"].root == [CLEAN]
    assert items["Lenient"].model_dump()["name"] == items["dict"]["view"]["name"] == CLEAN


class Dotted(dict):
    def __init__(self, **values):
        super().__init__(**values)
        self.__dict__ = self


class Dotting(Spider):
    def parse(self, response):
        yield Dotted(price="9.50", shop=Dotted(name=DIRTY))


class Pricing:
    def process_item(self, item, spider=None):
        item.price, item.shop.known_as = float(item.price), item.shop.name
        return {**item, "shop": {**item["shop"]}}


def test_a_dict_whose_keys_are_its_attributes_stays_one(server):
    result = crawl(Dotting, {"ITEM_PIPELINES": {Pricing: 300}}, urls=server.serve(ONE_PAGE))
    (item,) = result.items
    assert (item["price"], item["shop"]) == (9.5, {"name": CLEAN, "known_as": CLEAN})


class Tabling(Spider):
    def parse(self, response):
        columns = ["Poids\xa0net", "Prix ", "QualitÃ©"]
        yield {"name": DIRTY, "columns": columns, "rows": [dict.fromkeys(columns, DIRTY)]}
        yield {"sorted_by": "Prix ", "rows": [{"Prix ": " 2 "}]}


class Flattening:
    def process_item(self, item, spider=None):
        columns = item.get("columns") or [item["sorted_by"]]
        return {**item, "cells": [row[name] for row in item["rows"] for name in columns]}


def test_a_value_that_names_a_key_still_does(server):
    result = crawl(Tabling, {"ITEM_PIPELINES": {Flattening: 300}}, urls=server.serve(ONE_PAGE))
    assert [(item.get("name"), item["cells"], item["encoding_used"]) for item in result.items] == [
        (CLEAN, [CLEAN] * 3, "windows-1252 (suspect text)"),
        (None, ["2"], "windows-1252"),
    ]


class Unloaded(list):
    def __iter__(self):
        raise RuntimeError("not loaded")

    def __reduce__(self):
        return list, (self[:],)


class Faulty(Spider):
    def parse(self, response):
        yield {"names": Unloaded([DIRTY])}


def test_fault_passes_the_item_on(server):
    (url,) = server.serve(ONE_PAGE)
    result = crawl(Faulty, urls=[url], errors=True)
    assert result.items[0]["names"] == [DIRTY]
    assert result.charset_stats["errors"] == 1
    assert f"item from {url} unchanged" in result.log


class Mapped(orm.MappedAsDataclass, orm.DeclarativeBase):
    pass


class Row(Mapped):
    __tablename__ = "row"
    name: orm.Mapped[str] = orm.mapped_column(primary_key=True)
    note: orm.Mapped[str] = orm.mapped_column(default="")

    @orm.validates("name", "note")
    def escape(self, key, value):
        return value.replace("&", "&amp;")


class Storing:
    def process_item(self, item, spider=None):
        engine = create_engine("sqlite://")
        Mapped.metadata.create_all(engine)
        with orm.Session(engine) as session:
            session.add(item)
            return {"stored": [*session.execute(select(Row.name, Row.note)).one()]}


class Rows(Spider):
    def parse(self, response):
        yield Row(DIRTY, " Black & Decker ")


def test_database_rows_are_cleaned_and_stored_and_validated_once(server):
    result = crawl(Rows, {"ITEM_PIPELINES": {Storing: 300}}, urls=server.serve(ONE_PAGE))
    assert result.items == [{"stored": [CLEAN, "Black &amp; Decker"]}]


class SavedRows(Spider):
    def parse(self, response):
        self.session = orm.Session(create_engine("sqlite://"))
        Mapped.metadata.create_all(self.session.bind)
        self.session.add(row := Row(DIRTY, " A & B "))
        self.session.commit()
        yield row


class Committing:
    def process_item(self, item, spider=None):
        with orm.object_session(item) as session:
            session.commit()
            return {"stored": [*session.execute(select(Row.name, Row.note)).one()]}


def test_a_saved_row_is_updated_under_its_old_key(server):
    result = crawl(SavedRows, {"ITEM_PIPELINES": {Committing: 300}}, urls=server.serve(ONE_PAGE))
    assert result.items == [{"stored": [CLEAN, "A &amp; B"]}]


class Tabled(pydantic.BaseModel):
    def __init_subclass__(cls, table="default"):
        cls.table = table

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords):
        cls.columns = tuple(cls.model_fields)


class Listing(Tabled, table="listings"):
    name: str


class Listings(Spider):
    def parse(self, response):
        yield Listing(name=DIRTY)


class Naming:
    def process_item(self, item, spider=None):
        return {"table": item.table, "columns": item.columns}


def test_a_model_keeps_its_class_keywords_and_its_hooks_see_the_field(server):
    result = crawl(Listings, {"ITEM_PIPELINES": {Naming: 300}}, urls=server.serve(ONE_PAGE))
    assert result.items == [{"table": "listings", "columns": ("name", "encoding_used")}]


class SharingOneItem(Spider):
    shared = {}

    def requests(self):
        for index, url in enumerate(self.urls):
            yield scrapy.Request(url, self.parse if index % 2 else self.parse_async)

    def parse(self, response):
        for _ in range(5):
            self.shared["page"] = page_name(response)
            yield self.shared

    async def parse_async(self, response):
        for _ in range(5):
            yield {"page": page_name(response)}


def test_labels_under_concurrency(server):
    replies = {
        f"{name}~{index}": Reply(html(text).encode(codec), labelled(name), delay=index % 3 / 100)
        for index, (name, codec, text) in enumerate(LEGACY * 4)
    }
    items = crawl(SharingOneItem, urls=server.serve(replies)).items
    assert len(items) == 5 * len(replies)
    assert all(item["encoding_used"] == item["page"].partition("~")[0] for item in items)


class Failing(Spider):
    def requests(self):
        stale = {"charset": {"encoding_used": "koi8-r"}}
        for url in self.urls:
            yield scrapy.Request(url, errback=self.failed, meta=stale)
        if HAS_START:
            yield Frozen("start")

    def failed(self, failure):
        yield Classic(name="http" if hasattr(failure.value, "response") else "refused")


def test_errbacks_and_start(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = server.serve({"gone": Reply(b"caf\xe9", labelled("latin1"), 404)})
        urls.append(f"http://127.0.0.1:{closed.getsockname()[1]}/")
        items = crawl(Failing, {"RETRY_ENABLED": False}, urls=urls).items
    found = {item["name"]: item["encoding_used"] for item in map(ItemAdapter, items)}
    assert found == {
        "http": "windows-1252",
        "refused": None,
        **({"start": None} if HAS_START else {}),
    }
