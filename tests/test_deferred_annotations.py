"""From Python 3.14, an annotation may name what only type checkers import."""

import dataclasses
from typing import TYPE_CHECKING

import annotationlib
import attrs
import pydantic
import pytest
import scrapy
from itemadapter import ItemAdapter

from .crawling import Spider, crawl
from .samples import labelled
from .server import Reply

if TYPE_CHECKING:
    from decimal import Decimal


@dataclasses.dataclass
class Offer:
    name: str
    price: Decimal | None = None


@attrs.define
class AttrsOffer:
    name: str
    price: Decimal | None = None


class Table(pydantic.BaseModel):
    @classmethod
    def __pydantic_init_subclass__(cls, tax: Decimal | None = None):
        pass


class ModelOffer(Table):
    name: str
    price: int | None = None


class Offers(Spider):
    def parse(self, response):
        yield from (cls(name=" CafÃ© ") for cls in (Offer, AttrsOffer, ModelOffer))


class Writing:
    def process_item(self, item, spider=None):
        columns = annotationlib.get_annotations(type(item), format=annotationlib.Format.FORWARDREF)
        return {column: ItemAdapter(item)[column] for column in columns}


class Unreadable(scrapy.Item):
    name: "str" | None = scrapy.Field()


class Careless(Spider):
    def parse(self, response):
        yield Unreadable(name=" CafÃ© ")


def test_an_annotation_that_cannot_be_read_is_left_alone(server):
    (item,) = crawl(Careless, urls=server.serve({"page": Reply(b"ok", labelled("utf-8"))})).items
    assert dict(item) == {"name": "Café", "encoding_used": "utf-8"}


def detector(body: bytes) -> Decimal | None:
    return None


@pytest.mark.parametrize(
    "settings", [{"ITEM_PIPELINES": {Writing: 1}}, {"CHARSET_DETECTOR": detector}]
)
def test_items_are_whole(server, settings):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    items = crawl(Offers, settings, urls=urls).items
    whole = {"name": "Café", "price": None, "encoding_used": "utf-8"}
    # Only attrs adds a field without an annotation.
    own = {"name": "Café", "price": None} if "ITEM_PIPELINES" in settings else whole
    assert [ItemAdapter(item).asdict() for item in items] == [whole, own, whole]
