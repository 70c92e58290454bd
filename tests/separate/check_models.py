"""`tox -e models`: items that are another library's models are saved as without the plugin."""

import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import betterproto
import odmantic
import ormar
import pydantic
import pydantic_xml
import pytest
import redis
import redis_om
import sqlalchemy as sa
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from ..crawling import Spider, crawl
from ..samples import labelled
from ..server import Reply
from .servers import program


@pytest.fixture
def urls(server):
    return server.serve({"page": Reply(b"ok", labelled("utf-8"))})


class Saving:
    """Gives the item to its spider's `save`, and passes on what that returns."""

    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_item(self, item):
        return await self.crawler.spider.save(item)


SAVING = {"ITEM_PIPELINES": {Saving: 300}}


@cache
def relatives(path):
    connection = ormar.DatabaseConnection(f"sqlite+aiosqlite:///{path}")
    config = ormar.OrmarConfig(metadata=sa.MetaData(), database=connection)

    class Shop(ormar.Model):
        ormar_config = config.copy(tablename="shops")
        id: int = ormar.Integer(primary_key=True)
        name: str = ormar.String(max_length=99)

    class Product(ormar.Model):
        ormar_config = config.copy(tablename="products")
        id: int = ormar.Integer(primary_key=True)
        name: str = ormar.String(max_length=99)
        shop: Shop | None = ormar.ForeignKey(Shop)

        @pydantic.field_validator("name")
        def escape(cls, value):
            return value.replace("&", "&amp;")

    config.metadata.create_all(sa.create_engine(f"sqlite:///{path}", poolclass=sa.NullPool))
    return Shop, Product


class Related(Spider):
    def parse(self, response):
        shop, product = relatives(self.path)
        if self.yields == "parent":
            yield shop(name=" CafÃ© ", products=[product(name=" CrÃ¨me & co ")])
        else:
            yield product(name=" CrÃ¨me & co ", shop=shop(name=" CafÃ© "))

    async def save(self, item):
        async with item.ormar_config.database:
            await item.save_related(follow=True, save_all=True)
        return {}


@pytest.mark.parametrize("yields", ["parent", "child"])
def test_an_ormar_model_keeps_its_relatives(urls, tmp_path, yields):
    path = tmp_path / "shops.db"
    crawl(Related, SAVING, urls=urls, path=path, yields=yields)
    query = "select shops.name, products.name from shops join products on shop = shops.id"
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute(query).fetchall() == [("Café", "Crème &amp; co")]


class Document(odmantic.Model):
    name: str = odmantic.Field(key_name="productName")


class Documents(Spider):
    def parse(self, response):
        yield Document(name=" CafÃ© ")

    async def save(self, item):
        stored = item.model_dump_doc(include=item.__fields_modified__ - {"id"})
        return {"stored": stored, "collection": item.__collection__, "label": item.encoding_used}


def test_an_odmantic_model_gives_the_same_document_cleaned(urls):
    assert crawl(Documents, SAVING, urls=urls).items == [
        {"stored": {"productName": "Café"}, "collection": "document", "label": "utf-8"}
    ]


class Element(pydantic_xml.BaseXmlModel, tag="product"):
    name: str


@dataclass
class Message(betterproto.Message):
    name: str = betterproto.string_field(1)


class Layouts(Spider):
    def parse(self, response):
        yield self.kind(name=" CafÃ© ")

    async def save(self, item):
        return {"bytes": item.to_xml() if self.kind is Element else bytes(item)}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [(Element, b"<product>Caf&#233;</product>"), (Message, b"\n\5Caf\xc3\xa9")],
)
def test_a_fixed_layout_is_cleaned_and_gains_no_field(urls, kind, expected):
    assert crawl(Layouts, SAVING, urls=urls, kind=kind).items == [{"bytes": expected}]


def connect(path):
    patience = Retry(ConstantBackoff(0.1), 300)
    return redis.Redis(unix_socket_path=str(path), decode_responses=True, retry=patience)


class Hashes(Spider):
    def parse(self, response):
        class Product(redis_om.HashModel, index=True):
            sku: str = redis_om.Field(primary_key=True)
            name: str
            token: str = redis_om.Field("", exclude=True)

            class Meta:
                database = connect(self.path)
                model_key_prefix = "product"

        yield Product(sku="a1", name=" CafÃ© ", token="private")

    async def save(self, item):
        item.save()
        return {}


def test_a_redis_om_model_keeps_its_key_and_its_fields_options(urls, tmp_path):
    path = tmp_path / "redis"
    command = [program("redis-server"), "--port", "0", "--unixsocket", path, "--save", ""]
    stored = []
    with subprocess.Popen(command, cwd=tmp_path) as process, connect(path) as database:
        try:
            for settings in ({**SAVING, "ADDONS": {}}, SAVING):
                database.flushall()
                crawl(Hashes, settings, urls=urls, path=path)
                stored.append({key: database.hgetall(key) for key in database.scan_iter()})
        finally:
            process.terminate()
    stock, ours = (keys.pop(":product:a1") | {"pk": "random"} for keys in stored)
    assert (ours, stored) == (stock | {"name": "Café", "encoding_used": "utf-8"}, [{}, {}])
