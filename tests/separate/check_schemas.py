"""`tox -e neighbours`: scrapy-jsonschema."""

import pytest
from jsonschema import Draft7Validator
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
        ({"anyOf": [{"required": ["name"]}]}, True, LABEL),
        ({"properties": NAME | {"encoding_used": {"type": "null"}}}, False, {}),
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


class Lenient(Spider):
    def parse(self, response):
        cls = type("Product", (JsonSchemaItem,), {"jsonschema": CLOSED})
        cls.validator = Draft7Validator({"maxProperties": 2})
        yield cls(name=1)


def test_a_validator_of_the_projects_own_decides_field_by_field(server):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    pipelines = {JsonSchemaValidatePipeline: 1, AsDict: 2}
    settings = {"ITEM_PIPELINES": pipelines, "CHARSET_ORIGINALS_FIELD": "originals"}
    assert crawl(Lenient, settings, urls=urls).items == [{"name": 1, **LABEL}]
