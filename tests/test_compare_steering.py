"""`scrapy charset compare` under the settings that steer the plugin."""

import json

import pytest

from .compared import site
from .server import Server
from .test_compare import compare, make_project

SPIDERS = """
ORIGINALS, UNESCAPE = {"CHARSET_ORIGINALS_FIELD": "originals"}, {"CHARSET_UNESCAPE": True}

class Api(compared.Base):
    name, custom_settings = "unescapes", UNESCAPE

    def parse(self, response):
        yield from ({"name": f"B &amp; D {letter} "} for letter in "ab")

class Expands(Api):
    name = "expands"
    custom_settings = {
        **UNESCAPE,
        **compared.with_pipeline(lambda item: {"name": item["name"].replace("B", "Black")}),
    }

class Splits(Api):
    name = "splits"
    custom_settings = {
        **UNESCAPE,
        **compared.with_pipeline(lambda item: {"name": item["name"].split("&amp;")[-1].strip()}),
    }

class Keeps(compared.Base):
    name, custom_settings = "keeps-originals", ORIGINALS

    def parse(self, response):
        yield {"offers": [{"name": "CafÃ©"}]}
        yield {"name": "fine"}

class Inserts(compared.Inserts):
    custom_settings = {**compared.Inserts.custom_settings, **ORIGINALS, "CHARSET_FIELD": ""}

class ByField(compared.Converts):
    name = "by-field"
    custom_settings = {**compared.Converts.custom_settings, "CHARSET_FIELD_STEPS": {"price": False}}

class ByHost(compared.Converts):
    name = "by-host"
    custom_settings = {
        **compared.Converts.custom_settings,
        "CHARSET_HOST_STEPS": {"127.0.0.1": False},
    }

class Unzips(compared.Unzips):
    custom_settings = {"CHARSET_REWRITE_BODIES": False}
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    make_project(folder := tmp_path_factory.mktemp("project"), SPIDERS)
    with Server() as server:
        server.serve(site())
        run = compare("--all", "--pipelines", "--json", "-a", f"site={server.url}", cwd=folder)
    return {row["spider"]: row for row in json.loads(run.stdout)["spiders"]}


@pytest.mark.parametrize(
    ("spider", "verdict", "kinds"),
    [
        ("unescapes", "fixes text", {"unescaped": 2, "trimmed": 2}),
        ("expands", "fixes text", {"unescaped": 2, "trimmed": 2}),
        ("keeps-originals", "fixes text", {"repaired": 1}),
        ("by-field", "nothing changes", {}),
        ("by-host", "nothing changes", {}),
        ("unzips", "nothing changes", {}),
    ],
)
def test_no_harm(rows, spider, verdict, kinds):
    assert (rows[spider]["verdict"], rows[spider]["kinds"]) == (verdict, kinds)


@pytest.mark.parametrize(
    ("spider", "setting"),
    [("splits", "CHARSET_UNESCAPE = False"), ("inserts", 'CHARSET_ORIGINALS_FIELD = ""')],
)
def test_the_setting_that_does_harm_is_named(rows, spider, setting):
    assert rows[spider]["verdict"] == "look first"
    assert f"set {setting} (" in rows[spider]["advice"]
