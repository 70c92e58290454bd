"""`tox -e neighbours`: scrapy-jsonschema."""

import pytest
from scrapy_jsonschema import JsonSchemaItem, JsonSchemaValidatePipeline

from ..crawling import Spider, crawl
from ..samples import labelled
from ..server import Reply

NAME = {"name": {"type": "string"}}
CLOSED = {"properties": NAME, "additionalProperties": False}
LABEL = {"encoding_used": "utf-8"}


class Validated(Spider):
    def parse(self, response):
        cls = type("Product", (JsonSchemaItem,), self.namespace)
        yield from (cls(name=" CafÃ© "), cls(name=1))


class AsDict:
    def process_item(self, item, spider=None):
        return dict(item)


@pytest.mark.parametrize(
    ("keywords", "merge_schema", "label"),
    [
        ({"required": ["name"]}, False, LABEL),
        ({"additionalProperties": True}, False, LABEL),
        (CLOSED | {"properties": NAME | {"encoding_used": {"type": "string"}}}, False, LABEL),
        (CLOSED, False, {}),
        ({"allOf": [CLOSED]}, False, {}),
        ({"additionalProperties": {"type": "number"}}, False, {}),
        ({"maxProperties": 1}, False, {}),
        ({"maxProperties": 1}, True, {}),
        ({"required": ["name"]}, True, LABEL),
    ],
)
def test_valid_items_are_cleaned_and_labelled_if_their_schema_allows(
    server, keywords, label, merge_schema
):
    schema = {"type": "object", "properties": NAME} | keywords
    namespace = {"jsonschema": schema, "merge_schema": merge_schema}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    settings = {"ITEM_PIPELINES": {JsonSchemaValidatePipeline: 1, AsDict: 2}}
    (item,) = crawl(Validated, settings, urls=urls, namespace=namespace).items
    assert item == {"name": "Café", **label}
