"""Lists that are the pieces of one text, and lists of values."""

import io
import json
from collections import deque

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scrapy.exporters import XmlItemExporter

from .crawling import Spider, crawl, page_name, scrapy_command
from .samples import labelled
from .server import Reply, Server

TEXTS = {
    "<p>The <b>quick</b> brown <i>fox</i></p>": "The quick brown fox",
    "<p> The <b>quick</b></p>": "The quick",
    "<p>The <b>quick </b>fox</p>": "The quick fox",
    "<p><b>The</b> <i>fox</i></p>": "The fox",
    "<p>The&nbsp;<b>cafÃ©</b>, <i>too</i>. </p>": "The café, too.",
    "<p>\n  The\n  <b>quick</b>\n  fox.\n</p>": "The\n  quick\n  fox.",
    "<p>\n<b>Note:</b> Foxes\n</p>": "Note: Foxes",
    "<p><b>Quick</b> foxes jump.</p>": "Quick foxes jump.",
    "<p>The <img> fox.</p>": "The  fox.",
    "<p>Foxes</p><p>Dogs</p><p>Read more <a>here</a></p>": "FoxesDogsRead more here",
    "<p>\n  The <b>quick </b>fox\n</p>": "The quick fox",
    "<p><b>Paris</b> is the capital<sup>[1]</sup>.</p>": "Paris is the capital[1].",
    "<p><b>Paris</b> is a city.</p><p><b>Rome</b> is too.</p>": "Paris is a city.Rome is too.",
    "<p>이 도시는 <b>한국</b>의 수도</p>": "이 도시는 한국의 수도",
}
VALUES = [
    *([" a ", " b "], ["\n red\n", "\n blue\n"], ["a", " b"], ["a", " b", "c", ""], [" a "]),
    *(["a ", "b "], ["a\n", "b\n", "c"], ["red ", "blue", "green"], ["a ", " b ", " c"]),
    *(["sugar", " flour", " sea salt."], ["Acme Inc.", " Foo Ltd."], ["\n red\n", "blue"]),
    *(["\n", "red", "\n  ", "blue", "\n"], [" made of cotton. ", " wash it cold. "], [" ", " "]),
    ["\n made of cotton\n", "\n wash it cold\n"],
    *(["Dark red ", "Green", "Light blue"], ["1 cup flour ", "2 eggs", "1 tsp salt "]),
    *(["https://example.com/1 ", "https://example.com/2"], ["/a ", "/b", "/c"]),
    *(["a ", " made of cotton ", " c"], ["a", " light blue", "c"]),
]


def runs(*texts):
    return [{"kind": "text", "text": text} for text in texts]


LINK = {"kind": "link", "children": runs("this ", "Manual")}
RICH_TEXTS = [
    *(runs("Read the ", "manual", " first."), runs("1,234", " views"), runs("Posted by ", "Ann")),
    *(runs("Paris", " is a city.\n"), runs("See ", "Paris", ". "), runs("Read ", "", "more")),
    *(runs("이 도시는 ", "한국", " 수도"), runs("Price: ", "$20"), runs("By ", "Jane Doe")),
    runs("한국", "의 수도는 ", "서울", "이다."),
    [*runs("Read "), LINK, *runs(" first.")],
    [{"plain": text, "text": {"content": text}} for text in ("A ", "bold", " word")],
]
RECORDS = [
    *(runs("Red ", "Blue"), runs(" a ", " b "), runs("red ", "blue"), runs(" XL", " cotton")),
    *(runs("Red ", "blue "), runs("Red ", "Blue", " Green", "Tan", "Grey", "Pink"), runs("A ")),
    runs("How do I pay? ", "Can I return it?"),
    runs("It works well ", "Too small.", "Good value.", "Fine."),
    runs("\n Oak table\n", "\n desk lamp\n"),
    runs("서울 강남구 ", "부산 해운대구", "대구 중구", "인천 남동구", "광주 서구", "대전 동구"),
    *(runs(f"{value} ", *[value] * 7) for value in ("12,99 €", "+1 555 0100", "नई दिल्ली")),
]
TRIMMED_RECORDS = [runs(*(record["text"].strip() for record in found)) for found in RECORDS]


class Pieces(Spider):
    def parse(self, response):
        pieces = response.css("p ::text").getall()
        yield {"page": page_name(response), "body": pieces, "others": [(*pieces,), deque(pieces)]}


class Values(Spider):
    def parse(self, response):
        yield {"values": VALUES, "mixed": ["The ", "quick", None, " fox."], "set": {"a ", "b"}}


@pytest.fixture(scope="module")
def pages():
    replies = {str(n): Reply(text.encode(), labelled("utf-8")) for n, text in enumerate(TEXTS)}
    with Server() as server:
        found = crawl(Pieces, urls=server.serve(replies)).pages
    return {markup: found[str(n)] for n, markup in enumerate(TEXTS)}


@pytest.mark.parametrize("markup", TEXTS)
def test_running_text_is_trimmed_as_one_string(pages, markup):
    item = pages[markup]
    assert ["".join(pieces) for pieces in (item["body"], *item["others"])] == [TEXTS[markup]] * 3


def test_values_are_trimmed_one_by_one(server):
    (item,) = crawl(Values, urls=[server.url]).items
    assert item["values"] == [[value.strip() for value in values] for values in VALUES]
    assert (item["mixed"], item["set"]) == (["The", "quick", None, "fox."], {"a", "b"})


class Formatted(Spider):
    def parse(self, response):
        yield {"texts": RICH_TEXTS, "records": RECORDS, "garbled": runs("A ", "cafÃ©", " opens.")}


def test_runs_of_rich_text_keep_their_spaces_and_records_do_not(server):
    (item,) = crawl(Formatted, urls=[server.url]).items
    assert (item["texts"], item["records"]) == (RICH_TEXTS, TRIMMED_RECORDS)
    assert item["garbled"] == runs("A ", "café", " opens.")


STORED = [["The ", "cafÃ©", " opens."], [" a ", " b ", " c "]]
REPAIRED = [["The ", "café", " opens."], ["a", "b", "c"]]


def repair(file):
    run = scrapy_command("charset", "repair", file, "-o", f"new{file.suffix}", cwd=file.parent)
    assert run.returncode == 0, run.stderr
    return file.with_stem("new")


@pytest.mark.parametrize("indent", [None, 2])
def test_repairing_an_xml_feed(tmp_path, indent):
    def export(lists):
        return as_xml({"text": lists[0], "values": lists[1], "both": lists}, indent)

    (file := tmp_path / "old.xml").write_bytes(export(STORED))
    assert repair(file).read_bytes() == export(REPAIRED)


@pytest.mark.parametrize(
    "pieces",
    [["The ", "quick", " fox ", {"img": "a.png"}, " jumps."], ["The ", "quick", " fox."] * 30_000],
    ids=["beside a nested member", "in a very long row"],
)
def test_running_text_in_xml_keeps_its_spaces(tmp_path, pieces):
    (file := tmp_path / "old.xml").write_bytes(as_xml({"text": pieces, "name": " a "}))
    assert repair(file).read_bytes() == as_xml({"text": pieces, "name": "a"})


def test_only_the_pieces_of_a_text_keep_their_spaces_in_xml(tmp_path):
    row = "<a><b><value>The </value><value>quick</value><value> fox</value>{}</b></a>"
    (file := tmp_path / "old.xml").write_text(row.format("<sku> A1 </sku>"))
    assert repair(file).read_text() == row.format("<sku>A1</sku>")


def test_repairing_parquet(tmp_path):
    def table(lists):
        fixed = pa.array(lists, pa.list_(pa.string(), 3))
        return pa.table({"lists": lists, "fixed": fixed, "nested": [[], [None, *lists]]})

    pq.write_table(table(STORED), file := tmp_path / "old.parquet")
    assert pq.read_table(repair(file)).to_pylist() == table(REPAIRED).to_pylist()


def test_a_category_in_both_rich_text_and_records_is_repaired(tmp_path):
    category = pa.dictionary(pa.int32(), pa.string())
    kind = pa.list_(pa.struct({"text": pa.string(), "style": category}))

    def table(style):
        lists = [runs("Read the ", "manual", " first."), runs("Red", "Blue")]
        return pa.table(
            {"runs": pa.array([[run | {"style": style} for run in found] for found in lists], kind)}
        )

    pq.write_table(table("bold "), file := tmp_path / "old.parquet")
    assert pq.read_table(repair(file)).to_pylist() == table("bold").to_pylist()


def as_xml(item, indent=None):
    exporter = XmlItemExporter(feed := io.BytesIO(), indent=indent)
    exporter.start_exporting()
    exporter.export_item(item)
    exporter.finish_exporting()
    return feed.getvalue()


def as_parquet(item):
    pq.write_table(pa.Table.from_pylist([item]), feed := io.BytesIO())
    return feed.getvalue()


@pytest.mark.parametrize(
    ("suffix", "export", "read"),
    [
        ("jsonl", lambda item: json.dumps(item).encode(), json.loads),
        ("xml", as_xml, bytes),
        ("parquet", as_parquet, lambda data: pq.read_table(io.BytesIO(data)).to_pylist()),
    ],
)
def test_repairing_stored_rich_text(tmp_path, suffix, export, read):
    texts = {f"text{n}": text for n, text in enumerate(RICH_TEXTS)}
    (file := tmp_path / f"old.{suffix}").write_bytes(export({**texts, "records": RECORDS}))
    assert read(repair(file).read_bytes()) == read(export({**texts, "records": TRIMMED_RECORDS}))
