"""`tox -e neighbours`: scrapy-jsonschema."""

from scrapy_jsonschema import JsonSchemaItem, JsonSchemaValidatePipeline

from ..crawling import Spider, crawl
from ..samples import labelled
from ..server import Reply

NAME = {"name": {"type": "string"}}


class Undeclared(JsonSchemaItem):
    jsonschema = {"properties": NAME, "additionalProperties": False}


class Declared(JsonSchemaItem):
    jsonschema = {"properties": NAME | {"encoding_used": {"type": ["string", "null"]}}}


class Validated(Spider):
    def parse(self, response):
        yield from (Undeclared(name=" CrÃ¨me "), Declared(name=" CafÃ© "))


def test_no_item_is_lost_and_one_that_names_the_field_is_cleaned(server):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    settings = {"ITEM_PIPELINES": {JsonSchemaValidatePipeline: 1}}
    items = crawl(Validated, settings, urls=urls, errors=True).items
    assert sorted(map(dict, items), key=len) == [
        {"name": " CrÃ¨me "},
        {"name": "Café", "encoding_used": "utf-8"},
    ]
