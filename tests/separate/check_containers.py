"""`tox -e neighbours`: other libraries' dicts, lists and strings that keep state."""

import io

import bson
import jsonref
import orjson
import pytest
from benedict import benedict
from boltons.urlutils import URL
from ruamel.yaml import YAML
from werkzeug.datastructures import ImmutableMultiDict, MultiDict

from ..crawling import Spider, crawl
from ..samples import labelled
from ..server import Reply, Server

DOCUMENT = """\
folded: >
  CafÃ© crÃ¨me brÃ»lÃ©e Ã©tÃ© dÃ©jeuner pour
  deux
first: &name ' a '
again: *name
sizes:
- ' S ' # small
- ' M ' # medium
"""


def dump(document):
    YAML().dump(document, stream := io.StringIO())
    return stream.getvalue()


class Yielding(Spider):
    def parse(self, response):
        self.benedict = benedict({"case": "benedict", "name": " a "})
        self.son = bson.SON(case="son", name=" a ")
        self.document = YAML().load(DOCUMENT)
        yield from (self.benedict, self.son, {"case": "yaml", "document": self.document})
        fields = [("size", "S "), ("size", "M"), ("name", " mug ")]
        yield {"case": "form", "forms": [MultiDict(fields), ImmutableMultiDict(fields)]}
        yield {"case": "query", "query": URL("/?q=mug%20&page=2").query_params}
        links = [{"$ref": "#/list"}, {"$ref": "#/dict"}]
        yield jsonref.replace_refs(
            {"case": "proxy", "list": [" a "], "dict": {"b": " b "}, "to": links}
        )


class Using:
    @classmethod
    def from_crawler(cls, crawler):
        (pipeline := cls()).crawler = crawler
        return pipeline

    def process_item(self, item, spider=None):
        own = self.crawler.spider
        use = {
            "benedict": lambda: [
                orjson.loads(orjson.dumps(item)),
                bson.decode(bson.encode(item)),
                dict(own.benedict),
            ],
            "son": lambda: [item.to_dict(), list(own.son)],
            "yaml": lambda: [dump(item["document"]), dump(own.document)],
            "form": lambda: [form.to_dict(flat=False) for form in item["forms"]],
            "query": lambda: sorted(item["query"].items(multi=True)),
            "proxy": lambda: item["to"],
        }
        return {item["case"]: use[item["case"]]()}


@pytest.fixture(scope="module")
def made():
    with Server() as server:
        urls = server.serve({"page": Reply(b"<p>", labelled("utf-8"))})
        items = crawl(Yielding, {"ITEM_PIPELINES": {Using: 300}}, urls=urls).items
    return {case: result for item in items for case, result in item.items()}


def test_a_benedict_is_whole_for_those_who_read_its_storage(made):
    written = {"case": "benedict", "name": "a", "encoding_used": "utf-8"}
    assert made["benedict"] == [written, written, {"case": "benedict", "name": " a "}]


def test_the_spiders_own_son_gains_no_key(made):
    assert made["son"] == [{"case": "son", "name": "a", "encoding_used": "utf-8"}, ["case", "name"]]


def test_a_key_with_several_values_keeps_them_all(made):
    assert made["form"] == [{"size": ["S ", "M"], "name": ["mug"]}] * 2


def test_a_query_holds_a_cleaned_value_once(made):
    assert made["query"] == [("page", "2"), ("q", "mug")]


def test_a_proxy_for_a_list_or_a_dict_is_cleaned(made):
    assert made["proxy"] == [["a"], {"b": "b"}]


def test_yaml_is_written_again_with_its_comments(made):
    written, spiders = made["yaml"]
    assert YAML().load(written) == {
        "folded": "Café crème brûlée été déjeuner pour deux",
        "first": "a",
        "again": "a",
        "sizes": ["S", "M"],
    }
    assert ("# small" in written, "&name" in written) == (True, False)
    assert spiders == dump(YAML().load(DOCUMENT))
