"""Parquet that pyarrow wrote. `separate/check_writers.py` has other programs' files."""

import datetime
import json
import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from .crawling import scrapy_command


@pytest.fixture
def repair(tmp_path):
    def run(table, *options, **writing):
        pq.write_table(table, tmp_path / "in.parquet", **writing)
        return scrapy_command(
            "charset", "repair", "in.parquet", "-o", "out", *options, cwd=tmp_path
        )

    return run


def scan(folder):
    return json.loads(scrapy_command("charset", "scan", "in.parquet", "--json", cwd=folder).stdout)[
        "files"
    ][0]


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


def test_nested_strings_and_the_files_layout(tmp_path):
    compression = {"id": "gzip", "name": "zstd", "raw": "none"}
    pq.write_table(
        products("thÃ©"), tmp_path / "in.parquet", row_group_size=3, compression=compression
    )
    (found,) = json.loads(
        scrapy_command("charset", "scan", "in.parquet", "--json", cwd=tmp_path).stdout
    )["files"]
    assert (found["rows"], found["repairable_rows"]) == (4, [1, 2, 3, 4])
    assert [(kept["field"], kept["text"]) for kept in found["not_repaired"]] == [("specs", "clÃ©")]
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


def test_values_that_do_not_equal_themselves(repair, tmp_path):
    table = pa.table({"a": ["thÃ©", None], "x": [math.nan, -0.0], "xs": [[math.nan], None]})
    assert repair(table).returncode == 0
    assert str(pq.read_table(tmp_path / "out").to_pydict()) == str(table.to_pydict()).replace(
        "Ã©", "é"
    )


@pytest.mark.parametrize(
    ("value", "unit"), [(datetime.datetime(1500, 1, 2), "us"), (1_600_000_000_123_456_789, "ns")]
)
def test_int96_keeps_old_dates_and_nanoseconds(repair, tmp_path, value, unit):
    table = pa.table({"a": ["thÃ©"], "at": pa.array([value], pa.timestamp(unit))})
    assert repair(table, use_deprecated_int96_timestamps=True, store_schema=False).returncode == 0
    assert pq.read_table(tmp_path / "out", coerce_int96_timestamp_unit=unit)["at"] == table["at"]


def test_ordered_categories_keep_their_order_in_every_batch(repair, tmp_path):
    indices = pa.array([2] * 9000 + [1, 0, 3], pa.int8())
    categories = ["thÃ©", "cafÃ©", "eau", "thé", "crÃ¨me"]
    repair(pa.table({"a": pa.DictionaryArray.from_arrays(indices, categories, ordered=True)}))
    column = pq.read_table(tmp_path / "out")["a"].combine_chunks()
    assert column.dictionary.to_pylist() == ["thé", "café", "eau", "crème"]
    assert column.to_pylist()[-4:] == ["eau", "café", "thé", "thé"]


def test_categories_in_metadata_of_an_unknown_form_are_refused(repair, tmp_path):
    column = pa.array(["thÃ©"]).dictionary_encode()
    schema = pa.schema([pa.field("a", column.type, metadata={"levels": "thÃ©"})])
    run = repair(pa.table([column], schema))
    assert (run.returncode, b"metadata of column a" in run.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("column", "is_kept"), [(0, True), (1, False)])
def test_a_sort_order_is_kept_unless_it_is_by_text(repair, tmp_path, column, is_kept):
    order = (pq.SortingColumn(column),)
    run = repair(pa.table({"id": [1], "a": ["thÃ©"]}), sorting_columns=order, write_page_index=True)
    group = pq.read_metadata(tmp_path / "out").row_group(0)
    assert (group.sorting_columns, group.column(1).has_offset_index) == (order * is_kept, True)
    assert (b"without the input's declared sort order" in run.stderr) != is_kept


def test_a_bad_byte_costs_its_own_value(repair, tmp_path):
    values = ["thÃ©".encode(), b"\xe9", b"", None]
    run = repair(pa.table({"a": pa.array(values).view(pa.string())}))
    assert b"row 2: a holds bytes that are not UTF-8" in run.stderr
    written = pq.read_table(tmp_path / "out")["a"].cast(pa.binary())
    assert written.to_pylist() == ["thé".encode(), *values[1:]]


def test_a_damaged_page_is_not_passed_off_as_sound(tmp_path):
    path = tmp_path / "in.parquet"
    pq.write_table(
        pa.table({"a": ["price"]}),
        path,
        compression="none",
        write_page_checksum=True,
        write_statistics=False,
    )
    path.write_bytes(path.read_bytes().replace(b"price", b"prize"))
    assert "checksum" in scan(tmp_path)["error"].lower()


def test_a_garbled_column_name_is_not_clean(repair, tmp_path):
    assert b"NOT REPAIRED: 1 damaged values in (header)" in repair(pa.table({"clÃ©": [1]})).stdout


def test_binary_columns_are_named(repair, tmp_path):
    repair(pa.table({"raw": ["thÃ©".encode()]}))
    assert scan(tmp_path)["warnings"] == ["binary values are not read, in raw"]


@pytest.mark.skipif(not hasattr(pa, "opaque"), reason="needs pyarrow 18")
def test_text_in_an_extension_type_is_not_called_clean(repair, tmp_path):
    column = pa.ExtensionArray.from_storage(
        pa.opaque(pa.string(), "wkt", "maps"), pa.array(["thÃ©"])
    )
    assert b"NOT READ: column a" in repair(pa.table({"a": column})).stdout
    assert not scan(tmp_path)["clean"]


def test_a_file_without_rows(repair, tmp_path):
    table = pa.table({"a": pa.array([], pa.string())})
    assert (repair(table).returncode, pq.read_table(tmp_path / "out")) == (0, table)


def test_a_large_row_group_is_split(repair, tmp_path):
    table = pa.table({"raw": [b"x" * 1000] * 45_000})
    assert repair(table).returncode == 0
    written = pq.ParquetFile(tmp_path / "out")
    assert (written.num_row_groups, written.read() == table) == (2, True)


def test_a_suffix_that_names_the_codec_does_not_wrap_the_file(tmp_path):
    pq.write_table(pa.table({"a": ["thÃ©"]}), tmp_path / "a.parquet.gz", compression="gzip")
    scrapy_command("charset", "repair", "a.parquet.gz", "-o", "b.parquet.gz", cwd=tmp_path)
    assert pq.ParquetFile(tmp_path / "b.parquet.gz").read().to_pydict() == {"a": ["thé"]}
