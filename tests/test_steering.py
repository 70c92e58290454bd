"""Steps by field, host and request, and the field of originals."""

import asyncio
import copy
import dataclasses
import json
import pickle
import warnings
import weakref
from collections import Counter
from typing import Annotated

import attrs
import pydantic
import pytest
import scrapy
from itemadapter import ItemAdapter
from scrapy.settings import Settings

from scrapy_charset.config import Config

from .crawling import REACTOR, Spider, crawl, page_name, scrapy_command
from .samples import RUSSIAN, labelled
from .server import Reply
from .test_items import EXPORTED, TYPES, UNDECLARED, EveryType

DIRTY, CLEAN, UNTRIMMED, UNREPAIRED = " CafÃ© ", "Café", " Café ", "CafÃ©"
NO_LABEL = {"CHARSET_FIELD": ""}


def shop(**changed):
    item = {
        "code": DIRTY,
        "sku": DIRTY,
        "offers": [{"sku": DIRTY, "name": DIRTY, "code": [DIRTY]} for _ in range(2)],
        "og.title": DIRTY,
        "title": DIRTY,
    }
    return item | changed


class Shop(Spider):
    def parse(self, response):
        yield shop()


def offers(sku=CLEAN, name=CLEAN, code=CLEAN):
    return [{"sku": sku, "name": name, "code": [code]}] * 2


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        (
            {"CHARSET_FIELD_STEPS": '{"code": {"trim": false}, "offers.sku": false}'},
            {"code": UNTRIMMED, "offers": offers(sku=DIRTY, code=UNTRIMMED)},
        ),
        (
            {"CHARSET_SKIP_FIELDS": "offers[0].sku, og.title"},
            {"offers": offers(sku=DIRTY), "og.title": DIRTY},
        ),
        ({"CHARSET_SKIP_FIELDS": ["title"]}, {"title": DIRTY}),
        (
            {"CHARSET_FIELD_STEPS": {"offers": False, "offers[].name": {"trim": "1"}}},
            {"offers": offers(DIRTY, UNREPAIRED, DIRTY)},
        ),
        (
            {"CHARSET_FIELD_STEPS": {"offers.sku": {"repair": True}, "sku": False}},
            {"sku": DIRTY, "offers": offers(sku=UNTRIMMED)},
        ),
        (
            {"CHARSET_SKIP_FIELDS": "offers", "CHARSET_FIELD_STEPS": {"name": {"trim": True}}},
            {"offers": offers(DIRTY, DIRTY, DIRTY)},
        ),
    ],
)
def test_steps_by_field(server, settings, changed):
    clean = {**dict.fromkeys(shop(), CLEAN), "offers": offers()}
    assert crawl(Shop, settings | NO_LABEL, urls=[server.url]).items == [clean | changed]


class Sharing(Spider):
    def parse(self, response):
        shared = {"sku": DIRTY}
        item = {"a": shared, "b": [shared], "c": shared, "d": shared}
        yield item
        loop, doubled = {"sku": DIRTY}, [DIRTY]
        for _ in range(80):
            doubled = [doubled, doubled]
        loop.update(a=loop, b=loop, c=loop, doubled=doubled)
        yield loop


def test_one_container_in_several_places(server):
    steps = {"b.sku": False, "c": {"trim": False}}
    settings = {"CHARSET_FIELD_STEPS": steps, "CHARSET_ORIGINALS_FIELD": "was", "LOG_LEVEL": "INFO"}
    item, loop = sorted(crawl(Sharing, settings | NO_LABEL, urls=[server.url]).items, key=len)
    assert item == {
        "a": {"sku": CLEAN},
        "b": [{"sku": DIRTY}],
        "c": {"sku": UNTRIMMED},
        "d": {"sku": CLEAN},
        "was": {"a.sku": DIRTY, "c.sku": DIRTY, "d.sku": DIRTY},
    }
    assert loop["sku"] == CLEAN


STEPS = {"charset_steps": {"trim": False}}


class Classic(scrapy.Item):
    kept, name = scrapy.Field(**STEPS), scrapy.Field()


@dataclasses.dataclass
class Data:
    name: str
    kept: str = dataclasses.field(metadata=STEPS)


@attrs.define
class Attrs:
    name: str
    kept: str = attrs.field(metadata=STEPS)


class Model(pydantic.BaseModel):
    name: str
    kept: Annotated[str, pydantic.Field(json_schema_extra=STEPS)]


@pydantic.dataclasses.dataclass
class ModelData:
    name: str
    kept: str = pydantic.Field(json_schema_extra=STEPS)


class Mistaken(scrapy.Item):
    kept, name = scrapy.Field(charset_steps={"strip": False}), scrapy.Field()


class Declaring(Spider):
    classes = (Classic, Data, Attrs, Model, ModelData)

    def parse(self, response):
        for cls in self.classes:
            yield cls(name=DIRTY, kept=DIRTY)
            yield {"inner": [cls(name=DIRTY, kept=DIRTY)]}


def names_and_kept(result):
    adapters = [ItemAdapter(ItemAdapter(x).get("inner", [x])[0]) for x in result.items]
    return [(adapter["name"], adapter["kept"]) for adapter in adapters]


@pytest.mark.parametrize(
    ("steps", "kept"),
    [({}, UNTRIMMED), ({"kept": {"repair": False}}, DIRTY), ({"kept": {"trim": True}}, CLEAN)],
)
def test_steps_in_field_metadata(server, steps, kept):
    result = crawl(Declaring, {"CHARSET_FIELD_STEPS": steps}, urls=[server.url])
    assert names_and_kept(result) == [(CLEAN, kept)] * 10


def test_wrong_metadata_is_named_once_and_spares_the_field(server):
    result = crawl(Declaring, urls=[server.url], classes=[Mistaken], errors=True)
    assert names_and_kept(result) == [(CLEAN, DIRTY)] * 2
    assert result.log.count("charset_steps of Mistaken.kept must be False or a dict") == 1


class Steered(Spider):
    def requests(self):
        for url, steps in self.urls:
            yield scrapy.Request(url, meta={"charset_steps": steps})

    def parse(self, response):
        yield {"page": page_name(response), "name": DIRTY, "code": DIRTY, "text": response.body}


def test_the_narrowest_scope_wins(server):
    other = server.url.replace("127.0.0.1", "localhost")
    urls = [
        (f"{server.url}/host", None),
        (f"{server.url}/request", {"repair": True}),
        (f"{server.url}/none", False),
        (f"{other}/elsewhere", None),
        *((f"{other}/wrong{n}", {"repair": "perhaps"}) for n in range(2)),
    ]
    server.serve(
        {url.rpartition("/")[2]: Reply(DIRTY.encode(), labelled("utf-8")) for url, _ in urls}
    )
    settings = {
        "CHARSET_TRIM": False,
        "CHARSET_REPAIR_PAGES": True,
        "CHARSET_HOST_STEPS": '{"127.0.0.1": {"repair": false, "trim": true}}',
        "CHARSET_FIELD_STEPS": {"code": {"repair": True}},
    }
    result = crawl(Steered, settings, urls=urls, errors=True)
    assert {
        page: (item["name"], item["code"], item["text"].decode())
        for page, item in result.pages.items()
    } == {
        "host": (UNREPAIRED, CLEAN, DIRTY),
        "request": (CLEAN, CLEAN, UNTRIMMED),
        "none": (DIRTY, UNTRIMMED, DIRTY),
        "elsewhere": (UNTRIMMED, UNTRIMMED, UNTRIMMED),
        "wrong0": (DIRTY, UNTRIMMED, DIRTY),
        "wrong1": (DIRTY, UNTRIMMED, DIRTY),
    }
    assert result.log.count("] ERROR") == result.log.count("repair in the meta key") == 1


LEGACY = RUSSIAN.encode("cp1251").decode("latin-1")


class TwoGarbles(Spider):
    def parse(self, response):
        yield {"utf8": UNREPAIRED, "legacy": LEGACY, "page": response.body}


@pytest.mark.parametrize(
    ("repair", "meta", "legacy"),
    [
        ("True", None, RUSSIAN),
        ("utf-8", None, LEGACY),
        ("True", {"charset_steps": {"repair": "utf-8"}}, LEGACY),
    ],
)
def test_repair_can_be_held_to_misread_utf8(server, repair, meta, legacy):
    urls = server.serve({"a": Reply(f"<p>{UNREPAIRED}<p>{LEGACY}".encode(), labelled("utf-8"))})
    settings = {"CHARSET_REPAIR": repair, "CHARSET_REPAIR_PAGES": True}
    (item,) = crawl(TwoGarbles, settings, urls=urls, meta=meta).items
    assert (item["utf8"], item["legacy"]) == (CLEAN, legacy)
    assert item["page"].decode() == f"<p>{CLEAN}<p>{legacy}"
    assert ("suspect" in item["encoding_used"]) == (legacy == LEGACY)


def test_a_subdomain_adds_to_the_steps_of_its_domain():
    by_host = {"shop.example.com": {"trim": True}, "*.Example.com": {"repair": 0, "trim": 0}}
    steps_for = Config.from_settings(Settings({"CHARSET_HOST_STEPS": by_host})).steps_for
    assert steps_for("http://www.example.com/", {}) == {"repair": False, "trim": False}
    assert steps_for("http://a.shop.example.com:81/", {}) == {"repair": False, "trim": True}
    assert steps_for("http://notexample.com/", {}) == {}


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (True, r"CHARSET_FIELD_STEPS\['a'\] must be False or a dict of the steps repair, "),
        ({"strip": False}, "must be False or a dict of the steps .*strip_invisible"),
        ({"normalization": "NFD"}, r"normalization in CHARSET_FIELD_STEPS\['a'\] must be \"NFC\""),
    ],
)
def test_a_wrong_step_is_named(steps, message):
    with pytest.raises(ValueError, match=message):
        Config.from_settings(Settings({"CHARSET_FIELD_STEPS": {"a": steps}}))


ORIGINALS = {"CHARSET_ORIGINALS_FIELD": "originals"}


class Repaired(Spider):
    def parse(self, response):
        yield {"name": " only padded "}
        yield {"name": f"{'long ' * 99}CafÃ©\n", "offers": [{"name": "fine"}, {"name": DIRTY}]}
        yield {"name": "CafÃ© \ud83d"}


def test_originals_hold_each_repaired_value_whole(server, tmp_path):
    feeds = {str(tmp_path / "a"): {"format": "jsonlines", "encoding": "utf-8"}}
    crawl(Repaired, {**ORIGINALS, "FEEDS": feeds}, urls=[server.url])
    lines = (tmp_path / "a").read_bytes().splitlines()
    assert sorted((json.loads(line)["originals"] for line in lines), key=len) == [
        {},
        {"name": "CafÃ© \\ud83d"},
        {"name": f"{'long ' * 99}CafÃ©\n", "offers[1].name": DIRTY},
    ]


@pytest.mark.parametrize("label", [{"encoding_used": "utf-8"}, {}])
def test_every_item_type_gets_its_originals(server, tmp_path, label):
    feeds = {str(tmp_path / "a"): {"format": "json", "item_classes": EXPORTED}}
    settings = {**ORIGINALS, "FEEDS": feeds, **({} if label else NO_LABEL)}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    items = crawl(EveryType, settings, urls=urls).items
    expected = {"name": CLEAN, "originals": {"name": " CafÃ©\u200b "}, **label}
    assert len(items) == len(TYPES)
    for item in items:
        for twin in (item, copy.deepcopy(item), pickle.loads(pickle.dumps(item))):
            assert {key: ItemAdapter(twin)[key] for key in expected} == expected
        for cls in {type(item)} & set(UNDECLARED):
            assert item == cls.__bases__[0](name=CLEAN)
        if isinstance(item, pydantic.BaseModel):
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                assert item.model_dump()["name"] == CLEAN
    rows = json.loads((tmp_path / "a").read_bytes())
    assert [row["originals"] for row in rows] == [expected["originals"]] * len(EXPORTED)


def test_an_audit_adds_no_originals(server):
    assert crawl(Shop, {**ORIGINALS, "CHARSET_AUDIT": True}, urls=[server.url]).items == [shop()]


@pytest.mark.parametrize(("options", "warns"), [({}, True), ({"fields": ["code"]}, False)])
def test_an_xml_feed_of_originals_is_warned_of(server, tmp_path, options, warns):
    feeds = {str(tmp_path / "a"): {"format": "xml", **options}}
    log = crawl(Shop, {**ORIGINALS, "FEEDS": feeds}, urls=[server.url]).log
    assert ("as tag names" in log) == warns


def test_repairing_a_feed_keeps_what_a_crawl_would(tmp_path):
    kept = {"originals": {"name": DIRTY}, "text": ["The ", "quick", " fox."]}
    row = shop(**kept, tags=[" a ", " b "], brand="B &amp; D")
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    settings = [
        *("-s", "CHARSET_ORIGINALS_FIELD=originals", "-s", "CHARSET_SKIP_FIELDS=offers[0].sku"),
        *("-s", 'CHARSET_FIELD_STEPS={"code": {"trim": false}, "brand": {"unescape": true}}'),
    ]
    run = scrapy_command("charset", "repair", "a.jsonl", "-o", "-", *settings, cwd=tmp_path)
    assert json.loads(run.stdout) == row | {
        **dict.fromkeys(shop(), CLEAN),
        "code": UNTRIMMED,
        "offers": offers(sku=DIRTY, code=UNTRIMMED),
        "tags": ["a", "b"],
    }


class Slow:
    async def process_item(self, item, spider=None):
        await asyncio.sleep(0.05)
        return item


class Listing(Spider):
    def parse(self, response):
        yield from ({"name": DIRTY} for _ in range(400))


@pytest.mark.skipif(REACTOR == "twisted", reason="the pipeline sleeps with asyncio")
def test_items_that_queue_behind_a_slow_pipeline_keep_their_steps(server):
    settings = {"ITEM_PIPELINES": {Slow: 300}, "LOG_LEVEL": "INFO"}
    items = crawl(Listing, settings, urls=[server.url] * 16, meta={"charset_steps": False}).items
    assert Counter(item["name"] for item in items) == {DIRTY: 6400}


class Counted(dict):
    pass


class Swapping:
    """Is ahead of our pipeline, which so never gets the spider's own items."""

    def __init__(self):
        self.alive = weakref.WeakValueDictionary()

    def process_item(self, item, spider=None):
        self.alive[id(item)] = item
        return {"alive": len(self.alive)}


class Endless(Spider):
    def parse(self, response):
        yield from (Counted() for _ in range(8000))


def test_items_that_never_reach_the_pipeline_do_not_pile_up(server):
    settings = {
        "ITEM_PIPELINES": {Swapping: 1, "scrapy_charset.CharsetPipeline": 2},
        "LOG_LEVEL": "INFO",
    }
    items = crawl(Endless, settings, urls=[server.url]).items
    assert len(items) == 8000
    # Scrapy 2.11 finishes each item before it takes the next, so there each is freed at once.
    least = 1 if scrapy.version_info < (2, 19) else 1000
    assert least <= max(item["alive"] for item in items) < 3000
