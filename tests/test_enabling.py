import subprocess
import sys

import pytest
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from scrapy_charset import CharsetMiddleware
from scrapy_charset.config import Config
from scrapy_charset.language import store

from .crawling import ROOT, Spider, crawl, scrapy_command
from .samples import labelled
from .server import Reply

MIDDLEWARE = {"DOWNLOADER_MIDDLEWARES": {"scrapy_charset.CharsetMiddleware": 585}}
PIPELINE = {"ITEM_PIPELINES": {"scrapy_charset.CharsetPipeline": 0}}
NO_ADDON = {"ADDONS": {}}
BOTH = {"name": "thé ²", "encoding_used": "windows-1252 (detected)"}
NEITHER = {"name": " th\ufffd\xa0² "}


class Naming(Spider):
    def parse(self, response):
        yield {"name": f" {response.text.strip()}\xa0² "}


class Recording:
    def process_item(self, item, spider=None):
        return {**item, "seen": item["name"].encode()}


@pytest.mark.parametrize(
    ("settings", "item"),
    [
        ({}, BOTH),
        ({**NO_ADDON, **MIDDLEWARE, **PIPELINE}, BOTH),
        ({**MIDDLEWARE, **PIPELINE}, BOTH),
        ({**NO_ADDON, **MIDDLEWARE}, {"name": " thé\xa0² "}),
        ({"ITEM_PIPELINES": {"scrapy_charset.CharsetPipeline": None}}, {"name": " thé\xa0² "}),
        (
            {**NO_ADDON, **PIPELINE},
            {"name": "th\ufffd ²", "encoding_used": "utf-8 (unchecked, replacement chars)"},
        ),
        ({"CHARSET_ENABLED": "False"}, NEITHER),
        ({**MIDDLEWARE, **PIPELINE, "CHARSET_ENABLED": "0"}, NEITHER),
        ({"ITEM_PIPELINES": {Recording: -5}}, {**BOTH, "seen": "thé ²".encode()}),
        ({"CHARSET_FIELD": "", "CHARSET_NORMALIZATION": "nfkc"}, {"name": "thé 2"}),
        ({"CHARSET_FIELD": "", "CHARSET_NORMALIZATION": "False"}, {"name": "thé ²"}),
        ({"CHARSET_FIELD": "false", "CHARSET_ORIGINALS_FIELD": "None"}, {"name": "thé ²"}),
        (
            {"CHARSET_FIELD": "read_as", "CHARSET_TRIM": "0", "CHARSET_STRIP_INVISIBLE": "false"},
            {"name": " thé\xa0² ", "read_as": "windows-1252 (detected)"},
        ),
    ],
)
def test_ways_to_enable(server, settings, item):
    urls = server.serve({"page": Reply(b"th\xe9 ", labelled("utf-8"))})
    result = crawl(Naming, settings, urls=urls)
    assert result.items == [item]
    assert result.charset_stats.get("source/detected", 0) <= 1


@pytest.mark.parametrize(
    ("name", "value", "accepted"),
    [
        ("CHARSET_TRIM", "maybe", "True or False"),
        ("CHARSET_NORMALIZATION", "NFD", '"NFC", "NFKC"'),
        ("CHARSET_DETECTOR", "chardet", '"charset-normalizer"'),
        ("CHARSET_DETECTOR", "os.sep", "import path of a function"),
        ("CHARSET_OVERRIDES", "example.com=gbk", "dict from host to encoding"),
        ("CHARSET_OVERRIDES", {"example.com": "base64"}, "known encodings"),
        ("CHARSET_OVERRIDES", {"https://example.com/": "gbk"}, "bare host names"),
        ("CHARSET_FIELD", "my field", "identifier"),
        ("CHARSET_SKIP_FIELDS", 3, "list of field names"),
        ("CHARSET_SKIP_FIELDS", '["a"', "list of field names"),
        ("CHARSET_REPORT_FILE", 3, "path of a file"),
        ("CHARSET_AUDIT", "yes please", "True or False"),
        ("CHARSET_CHANGES_LIMIT", "-1", "whole number"),
        ("CHARSET_MAX_RECOVERY_SIZE", "32MB", "whole number"),
        ("CHARSET_MAX_TROUBLED_SHARE", "5%", "from 0 to 1"),
        ("CHARSET_REPAIR_FROM", {"example.com": "utf-16"}, "known encodings"),
        ("CHARSET_FIELD_STEPS", "{'code': False}", "dict from field to steps, in JSON"),
        ("CHARSET_FIELD_STEPS", False, "dict from field to steps"),
        ("CHARSET_FIELD_STEPS", {3: False}, "dict from field to steps"),
        ("CHARSET_HOST_STEPS", ["example.com"], "dict from host to steps"),
        ("CHARSET_HOST_STEPS", {"example.com:80": False}, "bare host names"),
        ("CHARSET_ORIGINALS_FIELD", "True", "identifier"),
        ("CHARSET_ORIGINALS_FIELD", "encoding_used", "another name"),
        ("CHARSET_UNESCAPE", "html", "True or False"),
        ("CHARSET_REPAIR", "gbk", 'False or "utf-8"'),
        ("CHARSET_META", "never", "True or False"),
        ("CHARSET_REWRITE_BODIES", "never", "True or False"),
    ],
)
def test_wrong_setting_is_named(name, value, accepted):
    with pytest.raises(ValueError, match=f"^{name} must be .*{accepted}"):
        Config.from_settings(Settings({name: value}))


@pytest.mark.parametrize(
    "setting",
    [
        "CHARSET_ENABLED=perhaps",
        "CHARSET_FIELD_STEPS=code",
        "CHARSET_REPORT_FILE=scrapy.cfg/is/no/folder",
        "CHARSET_CHANGES_FILE=x9://a:hidden@b/c",
    ],
)
def test_wrong_setting_stops_the_crawl(setting):
    run = scrapy_command("crawl", "shop", "-s", setting, cwd=ROOT / "example_project")
    assert run.returncode != 0
    assert setting.partition("=")[0] + " must be" in run.stderr.decode()
    assert b"Crawled (200)" not in run.stderr
    assert b"hidden" not in run.stderr


def test_overrides_cover_subdomains():
    overrides = {"Example.com": "gbk", "ru.example.com": "koi8-r", "пример.test": "cp1251"}
    found = Config.from_settings(Settings({"CHARSET_OVERRIDES": overrides})).override_for
    assert found("http://www.EXAMPLE.com:8080/a") == "gbk"
    assert found("http://a.ru.example.com/") == "koi8-r"
    assert found("http://xn--e1afmkfd.test/") == "windows-1251"
    assert found("http://notexample.com/") is None


def loaded_by(code):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_the_functions_need_no_scrapy():
    code = "from scrapy_charset import decode, repair_text; "
    code += "decode(b'\\xe9'); repair_text('\\xc3\\xa9')"
    assert {"scrapy", "twisted", "regex", "charset_normalizer"}.isdisjoint(loaded_by(code))


def test_the_command_entry_point_loads_next_to_nothing():
    loaded = loaded_by("import scrapy_charset.commands")
    ours = {name for name in loaded if name.startswith("scrapy_charset")}
    assert ours == {"scrapy_charset", "scrapy_charset.commands"}


@pytest.mark.parametrize(("damage", "word"), [(None, "missing"), (b"PK half a file", "damaged")])
def test_a_bad_model_file_stops_start_up(tmp_path, monkeypatch, damage, word):
    if damage:
        (tmp_path / "model.zip").write_bytes(damage)
    monkeypatch.setattr(store, "PATH", tmp_path / "model.zip")
    monkeypatch.setattr(store, "archive", store.archive.__wrapped__)
    with pytest.raises(RuntimeError, match=f"language model .* is {word}.*Reinstall"):
        CharsetMiddleware.from_crawler(Crawler(Spider))
