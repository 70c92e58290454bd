"""The changes file and the report file are placed as feeds are."""

import io
import json

import pytest

from .crawling import SINCE_2_20, Spider, crawl


class Regional(Spider):
    region = "north"

    def parse(self, response):
        yield {"name": "CafÃ©"}


def shouting(params, spider):
    return {**params, "loud": params["region"].upper(), "count": len(params)}


def test_uri_params_are_those_of_a_feed(server, tmp_path):
    folder = f"{tmp_path}/%(loud)s-%(count)03d-%(time).2s"
    settings = {
        "FEED_URI_PARAMS": shouting,
        "FEEDS": {f"{folder}/items.jsonl": {"format": "jsonlines"}},
        "CHARSET_CHANGES_FILE": f"{folder}/changes.jsonl",
        "CHARSET_REPORT_FILE": f"file://{folder}/pages.jsonl",
    }
    crawl(Regional, settings, urls=[server.url])
    (made,) = tmp_path.glob("NORTH-*-20")
    assert {path.stem for path in made.iterdir()} == {"items", "changes", "pages"}


def test_a_missing_folder_is_created(server, tmp_path):
    crawl(Regional, {"CHARSET_REPORT_FILE": tmp_path / "a/b/pages"}, urls=[server.url])
    assert json.loads((tmp_path / "a/b/pages").read_bytes())["spider"] == "test"


class Noting:
    def __init__(self, uri, *, feed_options=None):
        self.path, self.options = uri.removeprefix("noting://"), feed_options

    def open(self, spider):
        return io.BytesIO()

    def store(self, file):
        with open(self.path, "w") as note:
            json.dump(self.options, note)


def test_a_custom_storage_gets_the_options_of_a_feed(server, tmp_path):
    settings = {
        "FEED_STORAGES": {"noting": Noting},
        "FEEDS": {f"noting://{tmp_path}/feed": {"format": "jsonlines"}},
        "CHARSET_CHANGES_FILE": f"noting://{tmp_path}/changes",
    }
    crawl(Regional, settings, urls=[server.url])
    feed, changes = (json.loads((tmp_path / name).read_bytes()) for name in ("feed", "changes"))
    assert changes == feed


@pytest.mark.parametrize("mode", ["create", "overwrite"])
def test_the_mode_of_the_projects_feeds_costs_no_lines(server, tmp_path, mode):
    settings = {"FEED_MODE": mode, "CHARSET_REPORT_FILE": f"file://{tmp_path}/pages"}
    for _ in range(2):
        crawl(Regional, settings, urls=[server.url])
    assert len((tmp_path / "pages").read_bytes().splitlines()) == 2


class Asynchronous(Noting):
    async def open(self, spider):
        return open(self.path, "wb")

    async def store(self, file):
        file.close()


@SINCE_2_20
def test_a_storage_that_opens_asynchronously(server, tmp_path):
    settings = {
        "FEED_STORAGES": {"noting": Asynchronous},
        "CHARSET_CHANGES_FILE": f"noting://{tmp_path}/changes",
    }
    crawl(Regional, settings, urls=[server.url])
    _, change, _ = map(json.loads, (tmp_path / "changes").read_bytes().splitlines())
    assert (change["before"], change["after"]) == ("CafÃ©", "Café")
