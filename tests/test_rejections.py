"""Later pipelines that cannot take the extra field."""

import dataclasses
import sqlite3

import jsonschema
import pytest
from scrapy.exceptions import DropItem

from .crawling import Spider, crawl
from .server import Reply

ADVICE = 'or set CHARSET_FIELD = "" to add no field'


@dataclasses.dataclass
class Model:
    name: str


def table():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE products (name)")
    return db


def by_keys(item):
    table().execute(f"INSERT INTO products ({','.join(item)}) VALUES (?, ?)", [*item.values()])


def by_position(item):
    table().execute("INSERT INTO products VALUES (?)", [*item.values()])


def into_a_model(item):
    Model(**item)


def against_a_schema(item):
    try:
        jsonschema.validate(item, {"properties": {"name": {}}, "additionalProperties": False})
    except jsonschema.ValidationError as error:
        raise DropItem("invalid") from error


def as_a_duplicate(item):
    raise DropItem(f"Duplicate item found: {item!r}")


class Rejecting:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.store = crawler.settings["STORE"]
        return pipeline

    def process_item(self, item, spider=None):
        self.store(item)


class Three(Spider):
    def parse(self, response):
        yield from ({"name": "a"} for _ in range(3))


@pytest.mark.parametrize(
    ("store", "times"),
    [(by_keys, 1), (by_position, 1), (into_a_model, 1), (against_a_schema, 1), (as_a_duplicate, 0)],
)
def test_advice_is_logged_once(server, store, times):
    settings = {"ITEM_PIPELINES": {Rejecting: 300}, "STORE": store}
    result = crawl(Three, settings, urls=server.serve({"a": Reply(b"a")}), errors=True)
    assert (result.items, result.log.count(ADVICE)) == ([], times)
