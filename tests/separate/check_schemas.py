"""`tox -e neighbours`: scrapy-jsonschema."""

from scrapy_jsonschema import JsonSchemaItem, JsonSchemaValidatePipeline

from ..crawling import Spider, crawl
from ..samples import labelled
from ..server import Reply

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}


class Open(JsonSchemaItem):
    jsonschema = SCHEMA


class Closed(JsonSchemaItem):
    jsonschema = SCHEMA | {"additionalProperties": False}


class Validated(Spider):
    def parse(self, response):
        yield from (Open(name=" CafÃ© "), Closed(name=" CrÃ¨me "), Open(name=1))


def test_valid_items_are_cleaned_and_labelled_if_their_schema_allows(server):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    items = crawl(Validated, {"ITEM_PIPELINES": {JsonSchemaValidatePipeline: 1}}, urls=urls).items
    assert sorted(map(dict, items), key=len) == [
        {"name": "Crème"},
        {"name": "Café", "encoding_used": "utf-8"},
    ]
