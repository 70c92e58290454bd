"""`tox -e writers`: files that other programs wrote, repaired, and read back by the same program.

Each is written twice, garbled and sound, and the repaired one must read as the sound one does.
"""

import datetime
import decimal
import subprocess

import duckdb
import fastparquet
import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from ..crawling import scrapy_command


@pytest.fixture
def repaired(tmp_path):
    def run(write, suffix=".parquet"):
        garbled, sound, out = (tmp_path / (name + suffix) for name in ("in", "sound", "out"))
        write(garbled, "thÃ©")
        write(sound, "thé")
        run.result = scrapy_command("charset", "repair", garbled, "-o", out, cwd=tmp_path)
        assert run.result.returncode == 0, run.result.stderr
        return out, sound

    return run


def polars_frame(word):
    kind = pl.Enum(["z", word, f"unused {word}"])
    return pl.DataFrame(
        {
            "enum": pl.Series([word, None, "z"], dtype=kind),
            "enums": pl.Series([[word], [], None], dtype=pl.List(kind)),
            "pair": pl.Series([[word, "z"]] * 3, dtype=pl.Array(kind, 2)),
            "inner": pl.Series([{"e": word}, None, {"e": None}], dtype=pl.Struct({"e": kind})),
            "category": pl.Series([word, "thé", None], dtype=pl.Categorical),
            "text": [word, "", None],
            "price": [decimal.Decimal("1.50")] * 3,
            "took": [datetime.timedelta(1)] * 3,
            "time": [datetime.time(1, 2)] * 3,
            "at": pl.Series([1, 2, 3], dtype=pl.Datetime("ns", "Asia/Tokyo")),
            "nothing": [None] * 3,
            "group": [1, 2, 2],
        }
    )


def test_polars(repaired):
    paths = repaired(lambda path, word: polars_frame(word).write_parquet(path, row_group_size=2))
    assert_frame_equal(*map(pl.read_parquet, paths))


def test_polars_partitions_keep_one_enum(repaired):
    paths = repaired(
        lambda path, word: polars_frame(word).write_parquet(path, partition_by="group"), ""
    )
    assert_frame_equal(*map(pl.read_parquet, paths))


def test_polars_enum_with_both_spellings(tmp_path):
    words = ["thÃ©", "x", "thé"]
    pl.DataFrame({"a": pl.Series(words, dtype=pl.Enum(words))}).write_parquet(tmp_path / "in")
    scrapy_command("charset", "repair", "in", "-o", "out", cwd=tmp_path)
    column = pl.read_parquet(tmp_path / "out")["a"]
    assert (column.to_list(), column.dtype) == (["thé", "x", "thé"], pl.Enum(["thé", "x"]))


DUCKDB_ROWS = """SELECT $word AS text, n % 2 AS part, INTERVAL '1 month 3 days' AS span,
    '12:00:00+02'::TIMETZ AS zoned, TIME '12:00' AS time, TIMESTAMPTZ '2020-01-01 00:00:00Z' AS at,
    TIMESTAMP_NS '2020-01-01 00:00:00.123456789' AS fine, 'infinity'::DATE AS never,
    md5(n::TEXT)::UUID AS id, json_object('k', $word) AS doc, 1.5::DECIMAL(4, 1) AS small,
    1.5::DECIMAL(18, 1) AS medium, 1.5::DECIMAL(30, 1) AS large, 200::UTINYINT AS byte,
    'nan'::FLOAT AS nan, MAP {'k': $word} AS map, [[$word, NULL]] AS lists, 'a'::BLOB AS blob,
    CASE WHEN n % 3 = 0 THEN {'s': $word, 'i': INTERVAL 1 DAY} END AS struct
    FROM range(100) AS numbers(n)"""


def as_duckdb_reads(path):
    rows = duckdb.read_parquet(str(path))
    return rows.types, rows.select("COLUMNS(*)::TEXT").fetchall()


@pytest.mark.parametrize("options", ["", ", PARQUET_VERSION V2, COMPRESSION zstd, FIELD_IDS auto"])
def test_duckdb(repaired, options):
    def write(path, word):
        duckdb.execute(
            f"COPY ({DUCKDB_ROWS}) TO '{path}' (FORMAT parquet{options})", {"word": word}
        )

    out, sound = repaired(write)
    assert as_duckdb_reads(out) == as_duckdb_reads(sound)
    # These go by the statistics, which must be right for the types as DuckDB knows them.
    found = "text = 'thé' AND span > INTERVAL 1 DAY AND byte = 200"
    found += " AND large = 1.5 AND zoned > '09:00:00+00'"
    assert len(duckdb.read_parquet(str(out)).filter(found)) == 100
    assert b"without the input's bloom filters" in repaired.result.stderr


def test_duckdb_still_finds_nan(repaired):
    def write(path, word):
        rows = f"VALUES ('{word}', 'nan'::DOUBLE, 1::DOUBLE), ('b', 2, 2), ('c', 3, 3)"
        duckdb.sql(f"COPY (FROM ({rows}) t(name, odd, plain)) TO '{path}'")

    out, _ = repaired(write)
    assert duckdb.sql(f"SELECT name FROM '{out}' WHERE isnan(odd)").fetchall() == [("thé",)]
    bounds = f"SELECT stats_max_value FROM parquet_metadata('{out}') WHERE column_id > 0"
    assert duckdb.sql(bounds).fetchall() == [(None,), ("3.0",)]


def test_duckdb_partitions(repaired):
    def write(path, word):
        query = f"COPY ({DUCKDB_ROWS}) TO '{path}' (FORMAT parquet, PARTITION_BY part)"
        duckdb.execute(query, {"word": word})

    out, sound = repaired(write, "")
    assert as_duckdb_reads(out / "*/*") == as_duckdb_reads(sound / "*/*")


@pytest.mark.parametrize(
    ("value", "status"), [("[1]", 0), ("INTERVAL 1 DAY", 0), ("[INTERVAL 1 DAY]", 2)]
)
def test_a_type_that_cannot_be_kept_is_refused(tmp_path, value, status):
    """In a list whose members have another name, as old writers' do, no type can be lent."""
    path = tmp_path / "in.parquet"
    duckdb.execute(f"COPY (SELECT ['thÃ©'] AS a, {value} AS b) TO '{path}'")
    path.write_bytes(path.read_bytes().replace(b"\x07element", b"\x07members"))
    run = scrapy_command("charset", "repair", path, "-o", "out.parquet", cwd=tmp_path)
    assert (run.returncode, b"is Interval" in run.stderr) == (status, bool(status))
    assert (tmp_path / "out.parquet").exists() != bool(status)


def test_duckdb_variant_is_kept_and_named(repaired):
    def write(path, word):
        duckdb.execute(f"COPY (SELECT $1 AS a, {{'k': $1}}::VARIANT AS v) TO '{path}'", [word])

    out, sound = repaired(write)
    assert as_duckdb_reads(out) == as_duckdb_reads(sound)
    assert b"NOT READ: the unshredded part of column v" in repaired.result.stdout


def pandas_frame(word):
    columns = {
        "text": [word, None],
        "rank": pd.Categorical([word, "z"], ["z", f"unused {word}", word], ordered=True),
        "month": pd.period_range("2020", periods=2, freq="M"),
        "bin": pd.interval_range(0, 2),
        "count": pd.array([1, None], "Int64"),
        "at": pd.date_range("2020", periods=2, tz="Asia/Tokyo"),
    }
    return pd.DataFrame(columns, pd.Index([word, "b"], name="key"))


def test_pandas_parquet(repaired):
    paths = repaired(lambda path, word: pandas_frame(word).to_parquet(path))
    pd.testing.assert_frame_equal(*map(pd.read_parquet, paths))


def test_fastparquet(repaired):
    def write(path, word):
        frame = pd.DataFrame({"text": [word, "b", None], "count": 1, "price": 1.5, "sold": True})
        frame["at"], frame["small"] = pd.Timestamp(0), pd.array([1, None, 3], "UInt8")
        frame["maybe"] = pd.array([True, None, False])
        frame = pd.concat([frame] * 9000, ignore_index=True)  # several pages
        fastparquet.write(str(path), frame, row_group_offsets=[0, 2])

    read = (fastparquet.ParquetFile(str(path)).to_pandas() for path in repaired(write))
    pd.testing.assert_frame_equal(*read)


def test_the_old_lz4_gives_way_to_snappy(repaired):
    out, _ = repaired(
        lambda path, word: fastparquet.write(
            str(path), pd.DataFrame({"a": [word]}), compression="LZ4"
        )
    )
    assert list(fastparquet.ParquetFile(str(out)).to_pandas()["a"]) == ["thé"]
    assert b"old LZ4 codec" in repaired.result.stderr


def test_fastparquets_categories_are_refused(tmp_path):
    frame = pd.DataFrame({"rank": pd.Categorical(["low", "high"])})
    fastparquet.write(str(tmp_path / "in.parquet"), frame)
    run = scrapy_command("charset", "repair", "in.parquet", "-o", "out.parquet", cwd=tmp_path)
    assert b"categories, as in column rank, cannot be kept" in run.stderr
    assert not (tmp_path / "out.parquet").exists()


@pytest.mark.parametrize("suffix", [".csv", ".csv.bz2", ".json.xz", ".xlsx"])
def test_pandas_other_formats(repaired, suffix):
    kind = suffix.split(".")[1].replace("xlsx", "excel")

    def write(path, word):
        getattr(pandas_frame(word).reset_index()[["text", "rank", "count"]], f"to_{kind}")(path)

    pd.testing.assert_frame_equal(*map(getattr(pd, f"read_{kind}"), repaired(write, suffix)))


def test_libreoffice(repaired, tmp_path):
    def convert(path, kind, folder):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, path]
        subprocess.run(command, check=True, capture_output=True)
        return folder / path.with_suffix("." + kind.partition(":")[0]).name

    def write(path, word):
        rich = openpyxl.cell.rich_text
        bold = rich.TextBlock(openpyxl.cell.text.InlineFont(b=True), word[:3])
        sheet = (book := openpyxl.Workbook()).active
        sheet.append(["name", "price", "day", "note"])
        sheet.append([word, 1.5, datetime.date(2026, 1, 2), f"<{word}> &\nmore"])
        sheet.append([rich.CellRichText(bold, word[3:] + " vert"), "=B2*2", True, "007"])
        (tmp_path / "drafts").mkdir(exist_ok=True)
        book.save(tmp_path / "drafts" / path.name)
        convert(tmp_path / "drafts" / path.name, "xlsx", tmp_path)

    as_utf8 = "csv:Text - txt - csv (StarCalc):44,34,76"
    out, sound = (convert(path, as_utf8, tmp_path).read_text() for path in repaired(write, ".xlsx"))
    assert (out, "thé vert,3" in out) == (sound, True)
