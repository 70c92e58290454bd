"""A feed in a legacy encoding loses no row, and spoils no text for anybody else."""

import codecs
import csv
import gc
import gzip
import io
import json
import re
import sys
import warnings
from pathlib import Path

import pytest
from scrapy.exporters import (
    BaseItemExporter,
    CsvItemExporter,
    JsonLinesItemExporter,
    XmlItemExporter,
)
from scrapy.settings import Settings

from scrapy_charset.items.feeds import has_spreadsheet

from .crawling import Spider, crawl
from .samples import RUSSIAN, labelled
from .server import Reply


class Yielding(Spider):
    def parse(self, response):
        yield from ({"name": value} for value in self.values)


@pytest.mark.parametrize(
    ("encoding", "value", "exported", "suspect"),
    [
        ("cp932", " 膜厚 500\u212b ", "膜厚 500\u212b", 0),
        ("cp1258", "Tiê\u0301ng\xa0Viê\u0323t", "Tiê\u0301ng Viê\u0323t", 0),
        ("cp1252", "WrocÅ‚aw i GdaÅ„sk", "WrocÅ‚aw i GdaÅ„sk", 1),
        ("cp1252", " CafetiÃ¨re ", "Cafetière", 0),
        ("utf-8", "500\u212b", "500\xc5", 0),
    ],
)
def test_cleaning_keeps_a_string_within_its_feeds_encoding(
    server, tmp_path, encoding, value, exported, suspect
):
    feed = tmp_path / "items.csv"
    settings = {"FEEDS": {feed.as_uri(): {"format": "csv"}}, "FEED_EXPORT_ENCODING": encoding}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    result = crawl(Yielding, settings, urls=urls, values=[value])
    assert names_in(feed, encoding) == [exported]
    assert result.stats["charset/strings/suspect"] == suspect


@pytest.mark.parametrize(("kind", "arrow"), [("csv", " => Café"), ("jl", "=> Café")])
def test_cleaning_makes_no_formula_for_a_spreadsheet(server, tmp_path, kind, arrow):
    settings = {"FEEDS": {(tmp_path / "items").as_uri(): {"format": kind}}}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    values = ["\n  => CafÃ© ", "\u200b=> Café", "=1 ", " -20% "]
    items = crawl(Yielding, settings, urls=urls, values=values).items
    assert sorted(item["name"] for item in items) == sorted([arrow, arrow, "=1", "-20%"])


def test_a_spreadsheet_is_known_by_the_old_settings_too():
    settings = Settings({"FEED_URI": "items", "FEED_FORMAT": "csv"})
    assert (has_spreadsheet(settings), has_spreadsheet(Settings())) == (True, False)


def names_in(feed, encoding):
    lines = feed.read_text(encoding=encoding).splitlines()
    return [row["name"] for row in csv.DictReader(lines)]


@pytest.mark.parametrize(
    ("exporters", "exported"), [({}, "Wrocław"), ({"jl": JsonLinesItemExporter}, "WrocÅ‚aw")]
)
def test_json_holds_a_repair_back_only_for_a_projects_own_exporter(
    server, tmp_path, exporters, exported
):
    feed = tmp_path / "items.jl"
    feeds = {feed.as_uri(): {"format": "jl", "encoding": "cp1252"}}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    crawl(Yielding, {"FEEDS": feeds, "FEED_EXPORTERS": exporters}, urls=urls, values=["WrocÅ‚aw"])
    assert json.loads(feed.read_text(encoding="cp1252"))["name"] == exported


class Reading(Spider):
    def parse(self, response):
        name = re.search("<b>(.*)</b>", response.text)[1]
        yield {"name": name, "sizes": {f"{name} 1": 1}}


POLISH = "<p>Zażółć gęślą jaźń, a potem wróć do Gdańska i kup świeży chleb.</p>"
IN_UTF8 = "<b>Wrocław, thé 👍</b>".encode()
WARNING = "so they are written as escapes"


def export(server, tmp_path, options, settings=None, body=IN_UTF8):
    """What is written to one feed from a page that says it is Western."""
    feed = tmp_path / "feed"
    feeds = {"FEEDS": {feed.as_uri(): {"format": "csv", "encoding": "cp1252", **options}}}
    urls = server.serve({"page": Reply(body, labelled("latin1"))})
    result = crawl(Reading, feeds | (settings or {}), urls=urls)
    return feed.read_bytes(), result


@pytest.mark.parametrize("format_", ["json", "jsonlines"])
@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("Wrocław, thé 👍", IN_UTF8),
        ("Wrocław", f"{POLISH}<b>Wrocław</b>".encode("cp1250")),
        ("чай", f"{RUSSIAN}<b>чай</b>".encode("cp1251")),
    ],
)
def test_json_in_a_narrow_encoding_holds_the_real_text(server, tmp_path, format_, name, body):
    data, _ = export(server, tmp_path, {"format": format_}, body=body)
    row = json.loads(data.decode("cp1252").strip("[]"))
    assert (row["name"], row["sizes"]) == (name, {f"{name} 1": 1})
    assert ("é".encode("cp1252") in data) == ("é" in name)


class Semicolons(CsvItemExporter):
    def __init__(self, file, **options):
        super().__init__(file, **options | {"encoding": "cp1252", "delimiter": ";"})


ESCAPED = r"Wroc\u0142aw, thé \ud83d\udc4d"


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({}, {}),
        ({"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}, {}),
        ({}, {"FEED_EXPORTERS": {"csv": Semicolons}}),
        ({}, {"ADDONS": {}, "DOWNLOADER_MIDDLEWARES": {"scrapy_charset.CharsetMiddleware": 585}}),
    ],
)
def test_csv_gets_escapes_and_the_item_stays_right(server, tmp_path, options, settings):
    data, result = export(server, tmp_path, options, settings)
    text = (gzip.decompress(data) if "postprocessing" in options else data).decode("cp1252")
    rows = csv.reader(text.splitlines(), delimiter=";" if "FEED_EXPORTERS" in settings else ",")
    assert dict(zip(*rows, strict=True))["name"] == ESCAPED
    assert result.items[0]["name"] == "Wrocław, thé 👍"
    assert result.log.count(WARNING) == 1


class WithClosedFile(Semicolons):
    def __init__(self, file, **options):
        with open(__file__, encoding="latin-1") as self.columns:
            super().__init__(file, **options)


class WesternJson(JsonLinesItemExporter):
    def __init__(self, file, **options):
        super().__init__(file, **options | {"encoding": "cp1252"})


@pytest.mark.parametrize("exporter", [Semicolons, WesternJson, WithClosedFile])
def test_an_exporter_that_chooses_its_own_encoding_keeps_its_row(server, tmp_path, exporter):
    settings = {"FEED_EXPORTERS": {"csv": exporter}}
    data, _ = export(server, tmp_path, {"encoding": "utf-8", "fields": ["name"]}, settings)
    assert data.decode("cp1252").count(ESCAPED) == 1


class Forgetful(JsonLinesItemExporter):
    """Notes when it is freed, which is when a file that it left open gets its last rows."""

    def start_exporting(self):
        gc.disable()
        self.path = Path(self.file.name)

    def __del__(self):
        if not sys.is_finalizing():
            self.path.with_suffix(".freed").touch()


def test_an_exporter_is_freed_as_soon_as_its_batch_ends(server, tmp_path):
    feeds = {f"{tmp_path.as_uri()}/%(batch_id)d.jl": {"format": "jl", "batch_item_count": 1}}
    settings = {"FEEDS": feeds, "FEED_EXPORTERS": {"jl": Forgetful}}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    crawl(Yielding, settings, urls=urls, values=["a", "b", "c"])
    assert (tmp_path / "1.freed").exists()


class Buffered(BaseItemExporter):
    def __init__(self, file, **options):
        super().__init__(dont_fail=True, **options)
        self.file, self.names = file, []

    def export_item(self, item):
        self.names.append(item["name"])

    def finish_exporting(self):
        self.file.write("".join(self.names).encode(self.encoding))


class Lines(Buffered):
    def export_item(self, item):
        self.file.write(item["name"].encode(self.encoding))


class Streaming(Buffered):
    def export_item(self, item):
        codecs.getwriter(self.encoding)(self.file).write(item["name"])


class Wrapping(Buffered):
    def finish_exporting(self):
        warnings.simplefilter("ignore", ResourceWarning)  # a failure leaves the stream open
        stream = io.TextIOWrapper(self.file, self.encoding)
        stream.writelines(self.names)
        stream.detach()


class Transliterating(Lines):
    def export_item(self, item):
        try:
            super().export_item(item)
        except UnicodeEncodeError:
            self.file.write(f"{self.encoding}: Wroclaw".encode())


class Delegating(Buffered):
    def start_exporting(self):
        self.inner = JsonLinesItemExporter(self.file, encoding=self.encoding)

    def export_item(self, item, *, is_part=False):
        if is_part:
            self.inner.export_item(item)
        else:
            self.export_item({"name": item["name"]}, is_part=True)


class Catalogue(XmlItemExporter):
    def export_item(self, item):
        super().export_item({"name": item["name"]})


@pytest.mark.parametrize(
    ("exporter", "written"),
    [
        (Lines, ESCAPED),
        (Buffered, ESCAPED),
        (Streaming, ESCAPED),
        (Wrapping, ESCAPED),
        (Delegating, ESCAPED),
        (Transliterating, "cp1252: Wroclaw"),
        (Catalogue, "<name>Wroc&#322;aw, thé &#128077;</name>"),
    ],
)
def test_a_projects_own_exporter_gets_escapes_only_if_it_fails(server, tmp_path, exporter, written):
    data, result = export(server, tmp_path, {}, {"FEED_EXPORTERS": {"csv": exporter}})
    assert data.decode("cp1252").count(written) == 1
    assert result.items[0]["name"] == "Wrocław, thé 👍"


def test_a_header_that_the_feed_cannot_hold_is_kept(server, tmp_path):
    data, _ = export(server, tmp_path, {"fields": {"name": "Miasto główne"}})
    assert data.decode("cp1252").splitlines() == [r"Miasto g\u0142ówne", f'"{ESCAPED}"']


def test_a_feed_keeps_its_own_way_with_what_it_lacks(server, tmp_path):
    data, _ = export(server, tmp_path, {"item_export_kwargs": {"errors": "replace"}})
    assert "Wroc?aw, thé ?" in data.decode("cp1252")


def test_an_audit_leaves_a_feed_as_it_is(server, tmp_path):
    feed = tmp_path / "feed"
    feeds = {feed.as_uri(): {"format": "jl", "encoding": "cp1252"}}
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    settings = {"FEEDS": feeds, "CHARSET_AUDIT": True}
    crawl(Yielding, settings, errors=True, urls=urls, values=["Wrocław", "Lyon"])
    assert json.loads(feed.read_bytes()) == {"name": "Lyon"}


class Renaming:
    def process_item(self, item, spider=None):
        return {"title": item["name"]}


def test_a_string_fits_a_feed_that_gets_it_under_another_name(server, tmp_path):
    feed = tmp_path / "items.csv"
    feeds = {feed.as_uri(): {"format": "csv", "encoding": "cp932", "fields": ["title"]}}
    urls = server.serve({"page": Reply("<b>100\u212b</b>".encode(), labelled("utf-8"))})
    crawl(Reading, {"FEEDS": feeds, "ITEM_PIPELINES": {Renaming: 300}}, urls=urls)
    assert feed.read_text(encoding="cp932").split() == ["title", "100\u212b"]


def test_a_feed_that_cannot_hold_a_string_costs_no_other_feed_its_row(server, tmp_path):
    feeds = {
        (tmp_path / "all.csv").as_uri(): {"format": "csv", "encoding": "cp1252"},
        (tmp_path / "ids.csv").as_uri(): {"format": "csv", "encoding": "ascii", "fields": ["id"]},
    }
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    crawl(Yielding, {"FEEDS": feeds}, urls=urls, values=["WrocÅ‚aw"])
    assert names_in(tmp_path / "all.csv", "cp1252") == ["WrocÅ‚aw"]


def test_a_feed_encoding_without_a_feed_holds_nothing_back(server):
    urls = server.serve({"page": Reply(b"ok", labelled("utf-8"))})
    result = crawl(Yielding, {"FEED_EXPORT_ENCODING": "cp1252"}, urls=urls, values=["WrocÅ‚aw"])
    assert result.items[0]["name"] == "Wrocław"
