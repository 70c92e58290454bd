"""Compressed feeds, folders, and files that are refused."""

import bz2
import gzip
import io
import json
import lzma
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scrapy.exporters import MarshalItemExporter, PickleItemExporter
from scrapy.extensions.postprocessing import Bz2Plugin, GzipPlugin, LZMAPlugin

from scrapy_charset.stores.errors import StoreError, require

from .crawling import scrapy_command

DIRTY, CLEAN = "id,name\n1,thÃ©\n".encode(), "id,name\n1,thé\n".encode()


@pytest.fixture
def charset(tmp_path):
    return lambda *arguments, stdin=b"": scrapy_command(
        "charset", *arguments, cwd=tmp_path, stdin=stdin
    )


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.parametrize(
    ("suffix", "plugin", "options", "module"),
    [
        ("gz", GzipPlugin, {}, gzip),
        ("bz2", Bz2Plugin, {}, bz2),
        ("xz", LZMAPlugin, {}, lzma),
        ("lzma", LZMAPlugin, {"lzma_format": lzma.FORMAT_ALONE}, lzma),
    ],
)
def test_what_scrapys_plugins_compress(charset, tmp_path, suffix, plugin, options, module):
    for _ in range(2):  # as two runs leave it
        with (tmp_path / f"in.csv.{suffix}").open("ab") as file:
            (packer := plugin(file, options)).write(DIRTY)
            packer.close()
    assert charset("repair", f"in.csv.{suffix}", "-o", f"out.csv.{suffix}").returncode == 0
    assert module.decompress((tmp_path / f"out.csv.{suffix}").read_bytes()) == CLEAN * 2


@pytest.mark.parametrize("module", [bz2, lzma])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data + b"?" * 200_000])
def test_damaged_compression_is_named(charset, module, damage):
    run = charset("scan", "-", stdin=damage(module.compress(DIRTY)))
    assert (run.returncode, b"damaged or cut short" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "exporter", "options"),
    [
        ("marshal", MarshalItemExporter, {}),
        *(("pickle", PickleItemExporter, {"protocol": protocol}) for protocol in (0, 1, 2, 4)),
    ],
)
@pytest.mark.parametrize("field", ["name", "désignation"])
def test_python_feeds_are_refused_by_name(charset, tmp_path, name, exporter, options, field):
    exporter(file := io.BytesIO(), **options).export_item({field: "Un thÃ©. " * 100})
    run = charset("repair", "-", "-o", "out", stdin=gzip.compress(file.getvalue()))
    assert (run.returncode, f"this is a {name} feed".encode() in run.stderr) == (2, True)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("name", "data", "output", "is_refused"),
    [
        ("a.jsonl", b"{}\n{}\n", "x.xlsx", True),
        ("a.jsonl", b"{}\n{}\n", "x.JSON.gz", True),
        ("a.csv", DIRTY, "x.tsv", True),
        ("a.csv", DIRTY, "x.csv.zst", True),
        ("a.csv", DIRTY, "x.txt", False),
        ("a.csv", DIRTY, "x.csv.new", False),
        ("a.jsonl", b"{}\n{}\n", "x.jl", False),
        ("a.json", b"{}\n{}\n", "x.json", False),
        ("a", b'{"a": 1}', "x.json", False),
        ("a", b"name\nx\n", "x.csv", False),
        ("a", b"", "x.jsonl", False),
    ],
)
def test_an_output_is_not_named_for_another_format(
    charset, tmp_path, name, data, output, is_refused
):
    put(tmp_path, {name: data})
    run = charset("repair", name, "-o", output)
    assert (run.returncode, b"names another format" in run.stderr) == (2 * is_refused, is_refused)
    assert (tmp_path / output).exists() != is_refused


def test_bytes_that_are_lost_in_decoding_are_told_of(charset):
    data = "a,b\n1,x\ud800x\n".encode("utf-16", "surrogatepass")
    assert (
        "became U+FFFD"
        in json.loads(charset("repair", "-", "--json", stdin=data).stdout)["warnings"][0]
    )


def test_a_folder(charset, tmp_path):
    others = {"_SUCCESS": b"", "logo.png": b"\x89PNG\r\n", "old/.notes.csv": DIRTY}
    data = {
        "a.csv": DIRTY,
        "b/part-00000": DIRTY,
        "b/c.csv.bz2": bz2.compress(DIRTY),
        "d.csv": CLEAN,
    }
    put(tmp_path / "in", {**data, **others, ".a.csv.crc": b"crc", "_metadata": b"PAR1\0"})
    *files, folder = json.loads(charset("scan", "in", "--json").stdout)["files"]
    assert [(os.path.basename(file["file"]), file["clean"]) for file in files] == [
        ("a.csv", False),
        ("c.csv.bz2", False),
        ("part-00000", False),
        ("d.csv", True),
    ]
    assert (folder["clean"], folder["not_read"]) == (False, ["file logo.png"])
    assert [warning.endswith(".notes.csv") for warning in folder["warnings"]] == [True]
    run = charset("repair", "in", "-o", "out", "--jobs", "2", "--changes", "changes.jsonl")
    assert b"Changed 3 values in 3 of 4 rows, and wrote out." in run.stdout
    assert (b"NOT READ: file logo.png" in run.stdout, b"checksum files" in run.stderr) == (
        True,
        True,
    )
    repaired = dict.fromkeys(data, CLEAN) | {"b/c.csv.bz2": bz2.compress(CLEAN)}
    assert contents(tmp_path / "out") == repaired | others
    assert len((tmp_path / "changes.jsonl").read_bytes().splitlines()) == 3


def test_wildcards_that_no_shell_has_expanded(charset, tmp_path):
    put(tmp_path, {"in/a.csv": DIRTY, "in/b.csv": CLEAN, "in/[a].csv": CLEAN})

    def scanned(name):
        files = json.loads(charset("scan", name, "--json").stdout)["files"]
        return [os.path.basename(file["file"]) for file in files]

    assert scanned("*/?.csv") == ["a.csv", "b.csv"]
    assert scanned("in/[a].csv") == scanned("in/[a]*") == ["[a].csv"]
    assert b"[b].csv" in charset("scan", "in/[b].csv").stderr
    assert b"*.tsv" in charset("scan", "*.tsv").stderr


def test_an_empty_folder_is_filled(charset, tmp_path):
    put(tmp_path, {"in/a.csv": DIRTY})
    (tmp_path / "out").mkdir()
    charset("repair", "in", "-o", "out")
    assert contents(tmp_path / "out") == {"a.csv": CLEAN}


def test_a_partitions_name_and_column_stay_alike(charset, tmp_path):
    (folder := tmp_path / "in/city=M%C3%83%C2%BCnchen").mkdir(parents=True)
    pq.write_table(pa.table({"city": ["MÃ¼nchen"], "a": ["thÃ©"]}), folder / "0")
    assert charset("repair", "in", "-o", "out").stdout.count(b"names a partition's folder") == 2
    written = pq.ParquetFile(tmp_path / "out" / folder.name / "0").read()
    assert written.to_pylist() == [{"city": "MÃ¼nchen", "a": "thé"}]


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"in/z.csv.gz": gzip.compress(DIRTY)[:-9]}, ["-o", "out"], b"z.csv.gz: the gzip data"),
        *(
            ({f"in/{log}": b"{}"}, ["-o", "out"], b"log would no longer match")
            for log in (
                "_delta_log/0",
                "metadata/v1.metadata.json",
                ".hoodie/0",
                "_spark_metadata/0",
            )
        ),
        ({"out/mine": b""}, ["-o", "out"], b"new or empty folder"),
        ({}, ["-o", "in/out"], b"inside another"),
        ({}, ["--changes", "in/a.csv"], b"inside another"),
    ],
)
def test_a_folder_is_written_whole_or_not_at_all(charset, tmp_path, files, options, cause):
    put(tmp_path, {"in/a.csv": DIRTY, **files})
    before, run = sorted(tmp_path.rglob("*")), charset("repair", "in", *options)
    assert (run.returncode, cause in run.stderr) == (2, True)
    assert (sorted(tmp_path.rglob("*")), (tmp_path / "in/a.csv").read_bytes()) == (before, DIRTY)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(StoreError, match="needs pyarrow: install scrapy-charset's 'parquet' extra"):
        require("pyarrow.parquet", "parquet", "a Parquet file")


def test_a_preview_shows_ten_changes_and_stops(charset):
    table = DIRTY + "2,thÃ©\n".encode() * 20 + (b"3," + b"x" * 5000 + b"\n") * 600
    result = json.loads(charset("repair", "-", "--json", stdin=table).stdout)
    assert (result["complete"], len(result["examples"])) == (False, 10)


@pytest.mark.parametrize(
    ("options", "data", "expected"),
    [
        (["--normalize"], "a,b\n1,e\u0301\u200b \n".encode(), "a,b\n1,é\u200b \n"),
        (["--format", "text"], b"a,b\n1,x \n", "a,b\n1,x \n"),
        (["--delimiter", ":"], b"a:b\nx :y\n", "a:b\nx:y\n"),
        (["--encoding", "koi8-r"], b"a,b\n1,caf\xe9\n", "a,b\n1,cafИ\n"),
    ],
)
def test_options_overrule_what_is_detected(charset, options, data, expected):
    assert charset("repair", "-", "-o", "-", *options, stdin=data).stdout.decode() == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,a\n1,"s:@:""Größe"";"\n'),
        ("a.jsonl", '{"a": "s:@:\\"Größe\\";"}\n'),
        ("a.xml", "<items><a>s:@:&quot;Größe&quot;;</a></items>"),
        ("a.txt", 's:@:"Größe";'),
    ],
)
def test_lengths_in_a_legacy_encoding_are_not_falsified_by_utf8(charset, tmp_path, name, text):
    put(tmp_path, {name: text.replace("@", "5").encode("cp1252")})
    run = charset("repair", name, "-o", "out")
    assert (run.returncode, b"PHP" in run.stderr, os.listdir(tmp_path)) == (2, True, [name])
    # These were counted in UTF-8, and so come right again.
    put(tmp_path, {name: text.replace("@", "7").encode("cp1252")})
    assert charset("repair", name, "-o", "-").stdout.decode() == text.replace("@", "7")


@pytest.mark.parametrize(
    ("options", "written", "read_as"),
    [
        (["--from", "koi8-u", "--read-as", "cp1256"], "koi8-u", "cp1256"),
        (["--from", "cp866", "--read-as", "cp1251", "--jobs", "2"], "cp866", "cp1251"),
        (["--read-as", "koi8-r", "-s", "CHARSET_REPAIR=utf-8"], "utf-8", "koi8-r"),
    ],
)
def test_a_named_misreading_is_undone(charset, options, written, read_as):
    garbled = "Городская библиотека".encode(written).decode(read_as).encode()
    run = charset("repair", "-", "-o", "-", *options, stdin=garbled)
    assert (run.stdout.decode(), b"rules out" in run.stderr) == ("Городская библиотека", False)
    (found,) = json.loads(charset("scan", "-", "--json", *options, stdin=garbled).stdout)["files"]
    assert found["repairable_rows"] == [1]


def test_inspect_takes_a_named_misreading(charset):
    garbled = "Городская библиотека".encode("koi8-u").decode("cp1256")
    run = charset("inspect", "--text", garbled, "--from", "koi8-u", "--read-as", "cp1256")
    assert 'Repaired: "Городская библиотека"' in run.stdout.decode()


@pytest.mark.parametrize(("setting", "tea"), [("utf-8", "thé"), ("False", "thÃ©")])
def test_a_setting_that_rules_out_a_named_misreading_is_told_of(charset, setting, tea):
    options = ["--from", "gbk", "-s", f"CHARSET_REPAIR={setting}"]
    run = charset("repair", "-", "-o", "-", *options, stdin="ËÉÎÝ\nthÃ©".encode())
    assert (run.stdout.decode(), b"rules out" in run.stderr) == (f"ËÉÎÝ\n{tea}", True)
