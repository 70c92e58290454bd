"""Files as people save them: only the damaged text may change."""

import csv
import io
import json
import random
import tracemalloc
from contextlib import closing

import pytest

from scrapy_charset.commands.repair import Repairer
from scrapy_charset.stores import csvrecords, source
from scrapy_charset.stores.errors import StoreError
from scrapy_charset.stores.examiner import Task
from scrapy_charset.stores.formats import text_jobs
from scrapy_charset.stores.jobs import Workers
from scrapy_charset.text.clean import Options

from .samples import JAPANESE, RUSSIAN

# @ stands for a value that may be damaged.
FILES = {
    "a.jsonl": '{"z":1.10,  "ThÃ©" : "@", "z":[1E3,{"n":"@"}],"k":"\\u00e9\\/"}\r\n\r\n["@"]',
    "a.json": '[\n  {\n    "n": "@",\n    "p": 1.10\n  },\n  {"n": ["@"]}\n]\n',
    "appended.json": '[\n{"n": "@"}\n][\n{"n": "@"}\n]',
    "wrapped.json": '{\n "items": [\n  {"n": "@"}\n ]\n}',
    "features.json": '{\n"features": [\n{"n": "@"},\n{"n": "@"}\n]\n}\n',
    "compact.json": '{"features": [\n{"n": "@"},\n{"n": "@"}\n]}\n',
    "a.csv": 'id,name,note\r\n007,@,"1.10"\r\n\r\n8,"@, ""x""\nmore",5" nail\r\n',
    "title.csv": "Prices;;\n\nid;name;price\n007;@;1,10\n;;\n8;@;2,50",
    "comma.csv": "Sales report, January 2026\nid,name,price\n1,@,2\n2,@,3\n",
    "comma2.csv": "Sales report, January 2026\nid,name\n1,@\n2,@\n",
    "wider.csv": "id,name\n1,@\nid,name,encoding_used\n2,@,utf-8\n3,@,utf-8\n4,@,utf-8\n",
    "space.xml": "<items><item><list price>@</list price><a/b>@</a/b></item></items>",
    "sep.csv": "sep=|\nid|name\n1|@, or, so\n",
    "padded.csv": 'id, name, note\n1, @, "a, @"\n',
    "mac.csv": "id,name\r1,@\r2,x\r",
    "one.csv": "name\n@\nother\n",
    "a.tsv": 'id\tname\tnote\n1\t@\t"Big" box\n',
    "a.xml": '<?xml version="1.0" encoding="utf-8"?>\n<items>\n  <item>\n    <n>@ &amp; co</n>\n'
    "    <l><value>@</value><value/></l><c><![CDATA[@ <b>]]></c><k>&#233;</k>\n  </item>\n</items>",
    "a.txt": "  @, indented  \r\n\r\nsecond, line\u2028@\n",
}


def repair(data, name, cores=1, skipped=()):
    tally = Repairer(name, Task(Options(), frozenset(skipped)), workers := Workers(cores))
    blocks = source.Source(io.BytesIO(data), None, lambda size: None).blocks()
    with closing(workers):
        texts = list(tally.run(text_jobs(blocks, name, None, None).jobs))
    return "".join(text.new for text in texts), tally


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("value", ["Café", "CafÃ©\u200b"])
def test_only_damage_changes(name, named, value):
    text, tally = repair(FILES[name].replace("@", value).encode(), name if named else "-")
    expected = FILES[name].replace("@", "Café")
    assert (text, list(tally.malformed_lines)) == (expected, [])


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "appended.json", "a.csv", "a.xml", "a.txt"])
def test_block_boundaries_do_not_matter(name, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 24)
    text, _ = repair(FILES[name].replace("@", "CafÃ©").encode(), name)
    assert text == FILES[name].replace("@", "Café")


@pytest.mark.parametrize(
    ("codec", "text"),
    [("cp1252", "Größe à 5 €"), ("cp1251", RUSSIAN), ("cp932", JAPANESE), ("utf-16-le", RUSSIAN)],
)
def test_any_encoding_even_after_a_long_ascii_start(codec, text):
    table = "id;name\n" + f"1;{'x' * 5000}\n" * 300 + f"2;{text}\n"
    assert repair(table.encode(codec), "a.csv")[0] == table


@pytest.mark.parametrize("name", ["dump.sql", "-"])
@pytest.mark.parametrize("start", ["", "BEGIN;\nCREATE TABLE t(id integer,name text);\n"])
def test_a_dump_of_sql_keeps_the_spaces_in_its_strings(name, start):
    values = ["Mug"] * 50 + ["Steel; 1 l", "Fish &amp; chips", "Red, tall", "thÃ©"]
    dump = start + "".join(f"INSERT INTO t VALUES(1,'{value}');\n" for value in values)
    assert repair(dump.encode(), name)[0] == dump.replace("Ã©", "é")


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("two-fit.csv", "Pan;1,5;2,5;3,5\n" + "Mug;1,50;Paris, thÃ©;2,50\n" * 9),
        ("bars.csv", "title\nHome|Acme\n" + "Mug | thÃ©\n" * 9),
        ("tags.csv", "Product tags\nred;big;new\n" + "red; small; thÃ©\n" * 9),
        ("windows.csv", "title\r\r\nTea |Shop| Mug\r\r\n" + "A | B | thÃ©\r\r\n" * 9),
        ("commas.csv", "title\n1,5 l\n" + "Nice, thÃ©\n" * 9),
        ("a.log", "09:00:00,100 INFO 1,5\n" + "10:00:00,124 INFO a, thÃ©\n" * 9),
    ],
)
def test_nothing_is_trimmed_beside_a_delimiter_in_doubt(name, table):
    text, tally = repair(table.encode(), name)
    assert text == table.replace("Ã©", "é")
    assert "Give --delimiter" in tally.summary()["warnings"][0]


@pytest.mark.parametrize(
    "table",
    [
        "id,tags\n" + "1,@a|b;c\n" * 9,
        "id;price\n" + "1;@2,50\n" * 9,
        '"Price, net";id\n' + '"2,50";@1\n' * 9,
        "# Exported today\nid,name,size\n" + "1,@a,5\n" * 9,
        "Report;\nid;name\n" + "1;@a\n" * 9,
        "sep=|\nid|name\n" + "1|@a,b\n" * 9,
    ],
)
def test_a_header_settles_the_delimiter(table):
    text, tally = repair(table.replace("@", " ").encode(), "a.csv")
    assert (text, tally.summary()["warnings"]) == (table.replace("@", ""), [])


@pytest.mark.parametrize(
    "rows", ["1,Hello, thÃ©\n", '1,"Monitor 24\\", thÃ©, tall"\n', "Smith\\, thÃ©\n"]
)
def test_a_value_that_may_have_been_split_is_not_trimmed(rows):
    table = "id,name\n" + "1,Mug\n" * 9 + rows
    assert repair(table.encode(), "a.csv")[0] == table.replace("Ã©", "é")


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "000000_0"])
@pytest.mark.parametrize("delimiter", ["\x01", "\x1f"])
def test_a_control_can_be_the_delimiter(name, delimiter):
    table = ("id|name|size\n" + '1|"Big" thÃ©, tall|5\n' * 9).replace("|", delimiter)
    assert repair(table.encode(), name)[0] == table.replace("Ã©", "é")


@pytest.mark.parametrize("name", ["a.sql", "a.md", "a.toml", "a.vtt"])
def test_text_that_no_spreadsheet_opens_gets_no_apostrophe(name):
    assert repair("a\n\ufeff-- b\n".encode(), name)[0] == "a\n-- b\n"


def test_a_suffix_of_source_code_outweighs_a_start_like_jsons():
    assert repair('[[shop]]\nname = "thÃ©"\n'.encode(), "a.toml")[0] == '[[shop]]\nname = "thé"\n'


def test_json_keeps_its_keys_under_any_name():
    document = '{"thÃ©": 1,\n"thé": "cafÃ©"}'
    assert repair(document.encode(), "a.html")[0] == document.replace("cafÃ©", "café")


def test_an_unknown_suffix_may_be_a_spreadsheets():
    assert repair("name\n\u200b=1+1\n".encode(), "a.dat")[0] == "name\n'=1+1\n"


def test_a_control_that_the_header_lacks_is_no_delimiter():
    assert repair(b"name\nab\x01c\nde\x01f\n", "a.csv")[0] == "name\nabc\ndef\n"


def test_entities_are_no_delimiters():
    table = "name\nCaf&eacute; noir\nTom &amp; Jerry\nBlack &#38; Decker\nR&amp;D thÃ© \n"
    text, tally = repair(table.encode(), "a.csv")
    assert (text, tally.rows) == (table.replace("Ã© ", "é"), 4)


def test_entities_that_were_escaped_twice_are_no_delimiters():
    table = "name\n" + "Home &amp;gt; Shop &amp;gt; thÃ©\n" * 4
    text, tally = repair(table.encode(), "a.csv")
    assert (text, tally.rows) == (table.replace("Ã©", "é"), 4)


@pytest.mark.parametrize(("skipped", "warnings"), [("raw", 1), ("name", 0), ("sku", 0)])
def test_a_skipped_name_above_the_header_is_told_of(skipped, warnings):
    tally = repair(b",,raw\nid,name,\n1,a,b\n2,c,d\n", "a.csv", skipped=[skipped])[1]
    told = tally.summary()["warnings"]
    assert ["line 1. But line 2 was taken" in line for line in told] == [True] * warnings


def test_what_only_looks_like_an_entity_may_end_a_cell():
    table = "Price list\nbrand;text\n" + "Marks&Spencer;shirt 0,2 kg, white\n" * 9
    assert repair(table.encode(), "a.csv")[0] == table


def test_a_binary_table_is_not_taken_for_csv():
    dbase = b"\3\x7c\n\n\x3c\0\0\0A\0\t" + bytes(21) + b"NAME" + b" Mug, tall\n" * 60
    with pytest.raises(StoreError, match="does not look like a text file"):
        repair(dbase, "a.dbf")


def test_very_long_cells():
    table = f'id,text\n1,"{"line " * 1_000_000}\nCafÃ©"\n'
    assert repair(table.encode(), "a.csv")[0] == table.replace("Ã©", "é")


def test_escapes_keep_their_style():
    assert repair(rb'{"a": "Caf\u00c3\u00a9 a\/b"}', "a.jsonl")[0] == r'{"a": "Caf\u00e9 a\/b"}'
    document = "<items><item><n>Caf&#195;&#169;\0</n></item></items>"
    assert repair(document.encode(), "a.xml")[0] == "<items><item><n>Caf&#233;</n></item></items>"


@pytest.mark.parametrize(
    ("name", "template", "lines"),
    [
        ("a.jsonl", '{"a": "@"}\n{"a": "CafÃ©\n{"a": "@"}\n', [2]),
        ("a.jsonl", '{"a": "@"}\n' + "[" * 200_000 + '\n{"a": "@"}\n', [2]),
        ("a.json", '[\n{"a": "@"},\n{"a": CafÃ©},\n{"a": "@"}\n]', [3]),
        ("a.json", '[\n{"a": "@"},\n{"a": "@"}', [3]),
        ("a.csv", 'a,b\n1,@\n2,"CafÃ©\n3,@\n4,"@"\n', [3]),
        ("a.csv", 'a,b\n1,@\n2,"CafÃ©\n3,@\n', [3]),
        ("a.csv", "a,b\n1,@\n2,@,@\n3,@\n@\n", [3, 5]),
        ("a.xml", "<items>\n<item><a>CafÃ©</item>\n<item><a>@</a></item>\n</items>", [2]),
        ("a.xml", "<items>\n<item><a>@</a></item>\n<item><a>CafÃ©", [3]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_malformed_rows_pass_through(name, template, lines):
    text, tally = repair(template.replace("@", "thÃ©").encode(), name)
    assert (text, list(tally.malformed_lines)) == (template.replace("@", "thé"), lines)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("\u200b=1+1", "'=1+1"),
        ("\xa0@SUM(A1)", "'@SUM(A1)"),
        ("\0+cmd|x", "'+cmd|x"),
        (" =1+1", " =1+1"),
        ("=CafÃ©", "=Café"),
        ("\u200b-5.50", "-5.50"),
        ('\u200b"a', '"""a"'),
    ],
)
def test_cleaning_makes_no_formula_and_breaks_no_row(cell, expected):
    assert repair(f"a,b\n1,{cell}\n".encode(), "a.csv")[0] == f"a,b\n1,{expected}\n"


@pytest.mark.parametrize(
    ("name", "text", "codec"),
    [
        ("a.csv", "id,size\n1,特大号外套\n2,标准尺寸\n3,小", "gbk"),
        (
            "a.xml",
            '<?xml version="1.0" encoding="@"?>\n<items><i><p>5 €</p></i></items>',
            "iso-8859-15",
        ),
    ],
)
def test_a_last_line_is_in_the_files_own_encoding(name, text, codec):
    assert repair(text.replace("@", codec).encode(codec), name)[0] == text.replace("@", "utf-8")


@pytest.mark.parametrize("name", ["comma.csv", "comma2.csv", "wider.csv"])
def test_fields_are_named_by_the_right_header(name):
    examples = repair(FILES[name].replace("@", "thÃ©").encode(), name)[1].examples
    assert [(e["row"], e["field"]) for e in examples] == [
        (n + 1, "name") for n in range(len(examples))
    ]


def test_a_column_shares_its_evidence():
    table = "a,b\nÞal,Þal\nYaðmurlu havada dýþarý çýkmayýn,x\n"
    assert repair(table.encode(), "a.csv")[0] == "a,b\nŞal,Þal\nYağmurlu havada dışarı çıkmayın,x\n"


def large(name, rows, text):
    items = [
        {"id": n, "name": text if n % 50 == 0 else "plain, " * 16 + "text"} for n in range(rows)
    ]
    if name == "a.xml":
        return (
            "<rss><c>" + "".join("<i><n>{name}</n></i>".format_map(i) for i in items) + "</c></rss>"
        )
    if name == "a.csv":
        return "id,name\n" + "".join('{id},"{name}\n."\n'.format_map(item) for item in items)
    value = (
        items if name == "line.json" else {"title": text, "data": {"items": items}, "next": None}
    )
    return json.dumps(value, ensure_ascii=False, indent=2 if name == "indented.json" else None)


@pytest.mark.parametrize("name", ["a.xml", "a.csv", "line.json", "wrapped.json", "indented.json"])
def test_large_files_stream_and_more_cores_change_nothing(name):
    data = large(name, 15_000, "Un thÃ©.").encode()
    (one, tally), (two, other) = repair(data, name), repair(data, name, cores=2)
    assert one == two == large(name, 15_000, "Un thé.")
    assert (tally.rows, tally.examples, tally.unread_lines) == (other.rows, other.examples, 0)


@pytest.mark.parametrize("name", ["a.xml", "wrapped.json"])
def test_memory_is_flat(name):
    def peak(rows):
        stream = io.BytesIO(large(name, rows, "x").encode())
        tracemalloc.start()
        for _ in text_jobs(source.Source(stream, None, int).blocks(), name, None, None)[1]:
            pass
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(60_000) < 1.3 * peak(20_000)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('s:7:"cafÃ©";', 's:5:"café";'),
        ('a:2:{s:6:"clÃ©";s:9:" thÃ©";";i:0;d:1.5;}', 'a:2:{s:6:"clÃ©";s:7:" thé";";i:0;d:1.5;}'),
        ('O:1:"A":1:{s:1:"n";s:13:"s:6:"thÃ©";";}', 'O:1:"A":1:{s:1:"n";s:11:"s:4:"thé";";}'),
        ('s:18:"["th\\u00c3\\u00a9"]";', 's:12:"["th\\u00e9"]";'),
        # Garbled after it was serialized, so that the repair makes its lengths right again.
        ('a:1:{s:4:"clÃ©";s:5:"cafÃ©";}', 'a:1:{s:4:"clé";s:5:"café";}'),
        ('C:3:"Tag":5:{cafÃ©}', 'C:3:"Tag":5:{café}'),
        ('{\n "clÃ©": [" th\\u00c3\\u00a9", 1.10]\n}', '{\n "clÃ©": [" th\\u00e9", 1.10]\n}'),
        ('["s:7:\\"cafÃ©\\";"]', '["s:5:\\"café\\";"]'),
        ('[1] "thÃ©" is no document', '[1] "thé" is no document'),
    ],
)
def test_a_value_that_is_a_document_stays_valid(before, after):
    def as_csv(text):
        csv.writer(file := io.StringIO()).writerows([["id", "a"], [1, text]])
        return file.getvalue()

    assert repair(as_csv(before).encode(), "a.csv")[0] == as_csv(after)
    assert json.loads(repair(json.dumps({"a": before}).encode(), "a.jsonl")[0]) == {"a": after}


@pytest.mark.parametrize(
    "line",
    [
        'user|s:7:"cafÃ©";',
        'a:2:{i:0;s:7:"cafÃ©";i:1;s:9:"cut',
        "VALUES ('s:7:\\\"cafÃ©\\\";');",
        'C:3:"Tag":7:{cafÃ©}',
        'a:2:{i:0;C:3:"Tag":7:{cafÃ©}i:1;s:1:"x";}',
    ],
)
def test_lengths_that_cannot_be_corrected_are_not_falsified(line):
    text, tally = repair(line.encode(), "a.txt")
    assert (text, tally.summary()["not_repaired"][0]["values"]) == (line, 1)


def test_a_tsv_cell_that_starts_with_a_quote_gets_no_quoting():
    assert repair('a\tb\n1\t"Big" thÃ©\n'.encode(), "a.tsv")[0] == 'a\tb\n1\t"Big" thé\n'


def test_random_csv_reads_back_alike_in_pythons_own_reader():
    chance, pieces = random.Random(0), ["thÃ© x", '"', ",", "\n", "\r\n", "a b", ";", "\\"]
    rows = [["x" + "".join(chance.choices(pieces, k=4)) + "x" for _ in "abc"] for _ in range(300)]
    csv.writer(file := io.StringIO()).writerows([list("abc"), *rows])
    text, _ = repair(file.getvalue().encode(), "a.csv")
    expected = [[cell.replace("Ã©", "é") for cell in row] for row in rows]
    assert list(csv.reader(io.StringIO(text, newline="")))[1:] == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"clÃ©": 1, "clé": 2}'),
        ("a.csv", 'a,b\n1,"{""cl\\u00c3\\u00a9"": 1}"'),
        ("a.txt", 'a:1:{s:6:"clÃ©";N;}'),
        ("a.xml", '<items><item><a lang="franÃ§ais">x</a></item></items>'),
    ],
)
def test_garbled_keys_are_kept_and_reported(name, text):
    repaired, tally = repair(text.encode(), name)
    assert (repaired, [kept["values"] for kept in tally.summary()["not_repaired"]]) == (text, [1])


def test_a_later_part_may_be_in_another_encoding():
    first, later = f"1,{RUSSIAN}\n" + f"2,{'x' * 5000}\n" * 300, f"3,{RUSSIAN}\n"
    assert repair(first.encode() + later.encode("cp1251"), "a.csv")[0] == first + later


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_value_that_names_a_key_stays_like_it(is_nested):
    def row(name):
        table = {"columns": ["GrÃ¶ÃŸe", "Preis "], "rows": [{"GrÃ¶ÃŸe": name, "Preis ": 1}]}
        return json.dumps({"table": json.dumps(table) if is_nested else table})

    text, tally = repair(row("CafÃ©").encode(), "a.jsonl")
    assert text == row("Café")
    # The key, and the value that names it.
    assert sum(kept["values"] for kept in tally.summary()["not_repaired"]) == 2


def test_a_quoted_cell_past_the_limit_is_taken_for_a_missing_quote(monkeypatch):
    monkeypatch.setattr(csvrecords, "LONGEST_CELL", 1000)
    table = 'a,b\n1,"open\n' + "2,thÃ©\n" * 500 + '3,closed"\n'
    text, tally = repair(table.encode(), "a.csv")
    assert (text, list(tally.malformed_lines)) == (table.replace("Ã©", "é"), [2])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_counted_string_that_runs_over_lines_keeps_its_length(end):
    inner = end.join(["tea", "cafÃ©", "crÃ¨me"])
    value = f'a:1:{{i:0;s:{len(inner.encode())}:"{inner}";}}{end}'
    text, tally = repair(f"thÃ©{end}{value}thÃ©".encode(), "a.txt")
    assert (text, tally.summary()["not_repaired"][0]["values"]) == (f"thé{end}{value}thé", 2)


@pytest.mark.parametrize("name", ["a.jsonl.br", "a.csv.lz4"])
def test_packed_bytes_that_pass_for_text_are_refused(name):
    with pytest.raises(StoreError, match="is not unpacked"):
        repair(b"\x1b\xe7\x03\xf8%\xc2\xa2\xb1@ 7", name)
