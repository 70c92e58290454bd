"""Parquet files and workbooks."""

import datetime
import json
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from scrapy_charset.stores.errors import StoreError, require

from .crawling import scrapy_command


def products(text):
    offer = pa.struct([("name", pa.string()), ("at", pa.timestamp("ns"))])
    columns = {
        "id": pa.array([1, 2, 3, 4], pa.int16()),
        "name": pa.array([None, text, "", "thé"], pa.large_string()),
        "kind": pa.array(["thé", text, None, "x"]).dictionary_encode(),
        "offers": pa.array([None, [], [{"name": text, "at": 1}, None], []], pa.list_(offer)),
        "pair": pa.array(
            [["a", "b"], ["c", text], ["e", "f"], [text, None]], pa.list_(pa.string(), 2)
        ),
        "specs": pa.array([[("clÃ©", text)], None, [], []], pa.map_(pa.string(), pa.string())),
        "raw": pa.array(["thÃ©".encode()] * 4),
    }
    return pa.table(columns).replace_schema_metadata({"owner": "shop"})


def test_parquet(tmp_path):
    compression = {"id": "gzip", "name": "zstd", "raw": "none"}
    pq.write_table(
        products("thÃ©"), tmp_path / "in.parquet", row_group_size=3, compression=compression
    )
    (found,) = json.loads(
        scrapy_command("charset", "scan", "in.parquet", "--json", cwd=tmp_path).stdout
    )["files"]
    assert (found["rows"], found["repairable_rows"]) == (4, [1, 2, 3, 4])
    assert found["fields"]["offers.name"]["examples"][0]["row"] == 3
    run = scrapy_command(
        "charset", "repair", "in.parquet", "-o", "out", "--jobs", "2", cwd=tmp_path
    )
    assert run.returncode == 0, run.stderr
    old, new = (pq.ParquetFile(tmp_path / name) for name in ("in.parquet", "out"))
    assert new.schema.equals(old.schema)
    assert new.schema_arrow.equals(old.schema_arrow, check_metadata=True)
    table, expected = new.read(), products("thé")
    assert table["kind"].to_pylist() == expected["kind"].to_pylist()
    assert table["offers"].equals(expected["offers"])
    assert (
        table.drop_columns(["kind", "offers"]).to_pylist()
        == expected.drop_columns(["kind", "offers"]).to_pylist()
    )

    def layout(file):
        groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
        return [
            (g.num_rows, [g.column(i).compression for i in range(g.num_columns)]) for g in groups
        ]

    assert layout(new) == layout(old)


@pytest.mark.parametrize("inline", [False, True], ids=["shared strings", "inline strings"])
def test_workbook(tmp_path, inline):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"constant_memory": inline}) as book:
        sheet, bold = book.add_worksheet("Shop"), book.add_format({"bold": True})
        sheet.write("A1", "Sales report")
        sheet.write_row("A2", ["name", "raw", "price", "added"])
        sheet.write_row("A3", ["CafÃ© & <thÃ©>", "crÃ¨me", 1.5, datetime.date(2026, 1, 2)], bold)
        sheet.write_row("A4", ["\u200b=1+1", "ok", '=IF(C3>1,"thÃ©","")'])
        sheet.write_rich_string("A5", "Un ", bold, "cafÃ©", " noir")
        sheet.write("A6", "donâ\x80\x99t _x0041_")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Shop!$C$3:$C$4"})
        sheet.insert_chart("F2", chart)
        book.add_worksheet("Numbers").write("A1", 7)
    options = ["-o", "out.xlsx", "--json", "-s", "CHARSET_SKIP_FIELDS=raw"]
    result = json.loads(
        scrapy_command("charset", "repair", "in.xlsx", *options, cwd=tmp_path).stdout
    )
    assert [(e["row"], e["field"]) for e in result["examples"]] == [
        (n, "name") for n in (3, 4, 5, 6)
    ]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Shop"]
    assert [cell.value for cell in sheet["A"][2:5]] == ["Café & <thé>", "=1+1", "Un café noir"]
    assert sheet["A6"].value.replace("_x005F_", "_") == "don’t _x0041_"
    assert (sheet["A4"].data_type, sheet["A3"].font.bold, sheet["B3"].value) == (
        "s",
        True,
        "crÃ¨me",
    )
    assert sheet["C4"].value == '=IF(C3>1,"thÃ©","")'
    with (
        zipfile.ZipFile(tmp_path / "in.xlsx") as old,
        zipfile.ZipFile(tmp_path / "out.xlsx") as new,
    ):
        assert sorted(new.namelist()) == sorted(old.namelist())
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml" if inline else "xl/sharedStrings.xml"]


def test_a_tables_header_is_left_as_its_definition_has_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet().add_table(
            "A1:A2", {"columns": [{"header": "clÃ©"}], "data": [["thÃ©"]]}
        )
    scrapy_command("charset", "repair", "in.xlsx", "-o", "out.xlsx", cwd=tmp_path)
    assert [*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values] == [("clÃ©",), ("thé",)]


def test_a_workbook_that_unpacks_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.infolist()[0].file_size = 2**31 - 1
    run = scrapy_command("charset", "scan", "bomb.xlsx", cwd=tmp_path)
    assert (run.returncode, b"over the limit of 1024 MiB" in run.stderr) == (2, True)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(StoreError, match="needs pyarrow: install scrapy-charset's 'parquet' extra"):
        require("pyarrow.parquet", "parquet", "a Parquet file")
