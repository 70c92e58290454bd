"""What users stored with a release still opens, whole."""

import json
import pickle

import pytest
from itemadapter import ItemAdapter
from scrapy.http import Response
from scrapy.utils.request import request_from_dict

from scrapy_charset import original_body

from .crawling import ROOT, PageSpider, crawl, scrapy_command
from .golden.items import TYPES
from .golden.make import REPLIES

V1 = ROOT / "tests/golden/v1"


def unpickle(name):
    return pickle.loads((V1 / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("cls", TYPES)
def test_items(cls):
    item = unpickle(f"item-{cls.__name__}")
    assert isinstance(item, cls)
    assert ItemAdapter(item).asdict() == {"name": "Café", "encoding_used": "koi8-r (meta override)"}


def test_flags():
    response = Response("data:,", body=b"rewritten", flags=unpickle("flags"))
    assert response.flags == ["charset-transcoded"]
    assert original_body(response) == REPLIES["wide"].body


def test_a_changes_file_gives_the_report_that_it_gave():
    folder = ROOT / "tests/golden/v2"
    then = json.loads((folder / "changes-report.json").read_bytes())
    run = scrapy_command("charset", "report", "changes.jsonl", "--json", cwd=folder)
    now = json.loads(run.stdout)
    assert (run.returncode, now["notices"]) == (0, [])
    for key in ("version", "lines", "malformed", "malformed_lines", "kinds"):
        assert now[key] == then[key]
    for old, new in zip(then["spiders"], now["spiders"], strict=True):
        assert old.items() <= new.items()
    for old, new in zip(then["groups"], now["groups"], strict=True):
        examples = {example["field"]: example for example in new["examples"]}
        for example in old.pop("examples"):
            if example["field"] != "long":  # which is now cut at one place on both sides
                assert example.items() <= examples[example["field"]].items()
        assert old.items() <= new.items()


class Resuming(PageSpider):
    def requests(self):
        for name, url in zip([*REPLIES, "web-codec"], [*self.urls, self.urls[-1]], strict=True):
            request = request_from_dict(unpickle(f"request-{name}"), spider=self)
            assert request.meta["charset"]["encoding_used"]
            yield request.replace(url=url, dont_filter=True)


def test_requests_meta_and_report(server, tmp_path):
    report = tmp_path / "report.jsonl"
    report.write_bytes((V1 / "report.jsonl").read_bytes())
    result = crawl(Resuming, {"CHARSET_REPORT_FILE": str(report)}, urls=server.serve(REPLIES))
    assert len(result.items) == 4
    stored = json.loads((V1 / "meta.json").read_bytes())
    assert stored.items() <= result.pages["override"]["record"].items()
    lines = [json.loads(line) for line in report.read_bytes().splitlines()]
    new = {line.pop("url").rpartition("/")[2]: line for line in lines[3:]}
    for old in lines[:3]:
        name = old.pop("url").rpartition("/")[2]
        assert old.items() <= new[name].items()
