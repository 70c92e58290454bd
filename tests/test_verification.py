"""Each check of an output catches a fault that is put into the code before it."""

import argparse
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from scrapy.settings import Settings

from scrapy_charset.commands import repair
from scrapy_charset.commands.arguments import add_actions
from scrapy_charset.config import Config
from scrapy_charset.stores import csvfiles, destination, formats, jsontext, xmlfiles
from scrapy_charset.stores.errors import StoreError
from scrapy_charset.stores.parquet import arrays
from scrapy_charset.stores.parquet import file as parquet
from scrapy_charset.stores.workbook import file as workbook
from scrapy_charset.stores.workbook import strings

TEXTS = {
    "a.csv": "id,name\n1,thÃ©\n",
    "a.jsonl": '{"a": "thÃ©"}\n',
    "a.xml": "<items><item><a>thÃ©</a></item></items>",
    "a.txt": "thÃ©\nmore\n",
}


def write(name):
    if name == "a.parquet":
        pq.write_table(pa.table({"a": ["thÃ©", "x"], "n": [1, 2]}), name)
    elif name == "a.xlsx":
        with xlsxwriter.Workbook(name) as book:
            book.add_worksheet().write_column("A1", ["name", "thÃ©"])
    else:
        with open(name, "wb") as file:
            file.write(TEXTS[name].encode())


def reverse_numbers(part):
    columns = [part.batch[0], part.batch[1][::-1]]
    return part._replace(batch=pa.RecordBatch.from_arrays(columns, schema=part.batch.schema))


@pytest.mark.parametrize(
    ("name", "owner", "function", "spoil", "cause"),
    [
        ("a.csv", csvfiles, "_spell_like", lambda cell: cell + ",", "line 2 would change in more"),
        ("a.jsonl", jsontext, "_spell_like", lambda text: text[:-1], "could no longer be parsed"),
        ("a.jsonl", jsontext, "_spell_like", lambda text: text + ',"b":1', "would change in more"),
        ("a.xml", xmlfiles, "spell_like", lambda text: text + "<b/>", "would change in more"),
        ("a.txt", formats, "lines_of", lambda lines: list(lines)[:1], "text went missing"),
        (
            "a.parquet",
            arrays,
            "_like",
            lambda array: array[::-1],
            "not the input's with its repairs",
        ),
        ("a.parquet", parquet, "_rewrite", reverse_numbers, "values of column n"),
        ("a.parquet", parquet, "_rewrite", lambda p: p._replace(batch=p.batch[:1]), "1 of 2 rows"),
        ("a.xlsx", strings, "spell_text", lambda text: text + "!", "row 2 would change in more"),
        ("a.xlsx", strings, "_respell", lambda xml: xml + "<b>", "would no longer be XML"),
        ("a.xlsx", workbook, "unmask", lambda xml: xml.replace("name", ""), "went missing"),
    ],
)
def test_a_fault_writes_nothing(tmp_path, monkeypatch, name, owner, function, spoil, cause):
    monkeypatch.chdir(tmp_path)
    write(name)
    sound = getattr(owner, function)
    monkeypatch.setattr(owner, function, lambda *given, **named: spoil(sound(*given, **named)))
    add_actions(parser := argparse.ArgumentParser())
    opts = parser.parse_args(["repair", name, "-o", "out"])
    with pytest.raises(StoreError, match=cause):
        repair.run(opts, Config.from_settings(Settings()), None)
    assert os.listdir() == [name]


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_an_output_that_does_not_read_back_gets_no_name(tmp_path, monkeypatch, name):
    monkeypatch.setattr(os, "fsync", lambda file: os.ftruncate(file, 12))
    opened = destination.open_output(str(tmp_path / name), None)
    with pytest.raises(StoreError, match="read back"), opened as file:
        file.write(b"a line that the disk will lose")
    assert os.listdir(tmp_path) == []
