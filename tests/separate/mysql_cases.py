"""What only MySQL and MariaDB can hold. `check_databases.py` runs it."""

import json
from pathlib import Path

import pytest

from ..databases import texts, three_rows
from .servers import new_mysql


@pytest.mark.parametrize(
    "default", ["NULL", "DEFAULT '2001-01-01 00:00:00'", "DEFAULT CURRENT_TIMESTAMP(3)"]
)
def test_on_update_timestamps_keep_their_values(mysql, default):
    mysql.run(
        f"CREATE TABLE t (id int PRIMARY KEY, a text, at datetime(3) {default} "
        "ON UPDATE CURRENT_TIMESTAMP(3))",
        "INSERT INTO t VALUES (1, 'thÃ©', '2020-01-02'), (2, 'thÃ©', NULL)",
    )
    before = mysql.run("SELECT at FROM t")
    assert (mysql.apply().returncode, texts(mysql)) == (0, ["thé", "thé"])
    assert mysql.run("SELECT at FROM t") == before
    assert (mysql.undo().returncode, mysql.run("SELECT at FROM t")) == (0, before)


def legacy_table(mysql, definition, values, options=""):
    rows = ", ".join(f"({number}, x'{data.hex()}')" for number, data in enumerate(values))
    mysql.run(
        f"CREATE TABLE t (id int PRIMARY KEY, a {definition}) CHARSET latin1 {options}",
        f"INSERT INTO t VALUES {rows}",
    )


def convert(mysql):
    before, run = mysql.dump(), mysql.apply("--json")
    assert (run.returncode, mysql.dump()) == (1, before)
    statements = json.loads(run.stdout)["mislabelled_columns"][0]["statements"]
    scan = mysql.charset("scan", mysql.location, "--table", "t")
    assert (scan.returncode, b"can mend" in scan.stdout) == (1, False)
    assert all(f"  {line}\n".encode() in scan.stdout for line in statements)
    mysql.run("SET sql_mode = 'STRICT_ALL_TABLES'", *statements)
    return statements


@pytest.mark.parametrize(
    ("definition", "kept"),
    [
        (
            "varchar(40) NOT NULL DEFAULT 'n/a' COMMENT '50%, or so'",
            "NOT NULL DEFAULT 'n/a' COMMENT '50%, or so'",
        ),
        ("char(40) COLLATE latin1_bin UNIQUE", "COLLATE utf8mb4_bin"),
        ("char(40) COLLATE latin1_general_cs", "COLLATE utf8mb4_bin"),
        ("varchar(40) UNIQUE", "UNIQUE KEY"),
        ("text CHARSET cp1251", "`a` text"),
    ],
)
def test_a_legacy_column_that_holds_utf8_is_converted_not_repaired(mysql, definition, kept):
    words = ["café", "Иней с чаем", "plain", "😀"]
    legacy_table(mysql, definition, [word.encode() for word in words])
    assert len(convert(mysql)) == 2
    assert (texts(mysql), mysql.scan()[0]["clean"]) == (words, True)
    assert kept in mysql.run("SHOW CREATE TABLE t")[0][1]


@pytest.mark.parametrize(
    ("definition", "codec"), [("text", "latin1"), ("text, FULLTEXT (a)", "utf-8")]
)
def test_a_column_that_cannot_be_relabelled_is_widened_and_then_repaired(mysql, definition, codec):
    legacy_table(mysql, definition, ["café".encode(), "молоко".encode(), "thé".encode(codec)])
    assert len(convert(mysql)) == 1
    assert (mysql.apply().returncode, texts(mysql)) == (0, ["café", "молоко", "thé"])


@pytest.mark.parametrize("engine", ["InnoDB", "MyISAM"])
def test_a_character_set_that_cannot_hold_the_result(mysql, engine):
    values = ["молоко".encode(), "café".encode(), b"th\xe9", b"cr\xe8me"]
    legacy_table(mysql, "text", values, f"ENGINE {engine}")
    before, run = mysql.dump(), mysql.apply()
    assert (run.returncode, b"character set or type cannot hold" in run.stderr) == (1, True)
    assert texts(mysql) == ["Ð¼Ð¾Ð»Ð¾ÐºÐ¾", "café", "thé", "crème"]
    assert (b"rows cannot be locked on this engine" in run.stderr) == (engine == "MyISAM")
    assert (mysql.undo().returncode, mysql.dump()) == (0, before)


def test_triggers_without_transactions_are_refused(mysql):
    three_rows(mysql, "ENGINE MyISAM")
    mysql.trigger("TRUE", "n = 1")
    before, run = mysql.dump(), mysql.apply()
    assert (run.returncode, b"no transactions" in run.stderr, mysql.dump()) == (2, True, before)
    assert (mysql.apply("--may-change", "n").returncode, texts(mysql)[0]) == (0, "thé")


def test_a_byte_that_the_character_set_lacks_is_not_written_back_as_a_question_mark(mysql):
    legacy_table(mysql, "text CHARSET cp1250", [b" \x81\xe9"])
    before, run = mysql.dump(), mysql.apply("--trim")
    assert (b"text does not show" in run.stderr, mysql.dump()) == (True, before)


def test_a_byte_that_the_character_set_lacks_is_not_called_clean(mysql):
    legacy_table(mysql, "text CHARSET cp1250", [b"a\x81", b"why?"])
    (found,) = mysql.scan()
    assert (found["clean"], found["not_read"]) == (
        False,
        ["1 values in a, whose bytes are not cp1250"],
    )
    assert mysql.scan("--table", "t", "--where", "id = 1")[0]["clean"]


def test_a_date_inside_json_is_not_turned_into_a_string(mysql_server, tmp_path):
    mysql = new_mysql(mysql_server, tmp_path)
    mysql.run(
        "CREATE TABLE t (id int PRIMARY KEY, a json)",
        "INSERT INTO t VALUES (1, JSON_ARRAY('thÃ©', DATE '2020-01-02'))",
    )
    assert b"text does not show" in mysql.apply().stderr
    assert mysql.run("SELECT JSON_TYPE(a->'$[1]') FROM t") == [("DATE",)]


def test_a_surrogate_costs_its_own_value(mariadb_server, tmp_path):
    mysql = new_mysql(mariadb_server, tmp_path)
    mysql.run(
        "CREATE TABLE t (id varchar(9) PRIMARY KEY, a text) CHARSET utf8mb3",
        "INSERT INTO t VALUES (x'eda080', 'thÃ©'), ('a', x'eda080')",
    )
    assert b"a holds bytes that are not UTF-8 (key a)" in mysql.apply().stderr
    assert mysql.run("SELECT a FROM t WHERE id <> 'a'") == [("thé",)]


def test_a_user_who_cannot_see_every_foreign_key_is_told(mysql):
    mysql.run("CREATE TABLE t (id int PRIMARY KEY, a varchar(9) UNIQUE, b text)")
    run = mysql.charset("repair", mysql.location, "--table", "t")
    assert run.stderr.endswith(b"Make sure that none refers to a\n")


def test_a_version_1_undo_file_with_time_keys(mysql):
    mysql.run(
        "CREATE TABLE t (id time(1) PRIMARY KEY, a text)",
        "INSERT INTO t VALUES ('49:00:01', 'thé'), ('-01:00:00.5', 'thé'), ('1:00', 'thé')",
    )
    golden = Path(__file__).parents[1] / "golden/undo-1-mysql.jsonl"
    assert mysql.charset("undo", golden, mysql.location).returncode == 0
    assert texts(mysql) == ["thÃ©"] * 3


def test_lengths_that_count_a_legacy_columns_bytes_stay_true(mysql):
    legacy_table(mysql, "text", ['s:5:"café";'.encode(), b's:3:"th\xe9";', b"cr\xe8me"])
    before, run = mysql.dump(), mysql.apply("--json")
    assert ([kept["values"] for kept in json.loads(run.stdout)["not_repaired"]], mysql.dump()) == (
        [1],
        before,
    )


def test_a_key_or_an_enum_that_holds_utf8_is_part_of_the_cure(mysql):
    mysql.run(
        "CREATE TABLE t (id varchar(9) PRIMARY KEY, a text, e enum('thÃ©'), u char(9) UNIQUE) "
        "CHARSET latin1",
        "CREATE TABLE child (u char(9), FOREIGN KEY (u) REFERENCES t (u)) CHARSET latin1",
        "INSERT INTO t VALUES ('clÃ©', 'cafÃ©', 'thÃ©', 'nÃ©')",
    )
    columns = {found["column"]: found for found in mysql.scan()[0]["mislabelled_columns"]}
    assert list(columns) == ["id", "a", "e", "u"]
    assert b"by hand: e, u" in mysql.apply().stdout
    mysql.run(*(line for found in columns.values() for line in found["statements"]))
    assert mysql.run("SELECT * FROM t") == [("clé", "café", "thÃ©", "nÃ©")]


def test_binary_columns_are_named(mysql):
    mysql.run("CREATE TABLE t (id int PRIMARY KEY, a text, b char(9) CHARSET binary, c blob)")
    assert mysql.scan()[0]["warnings"] == ["binary values are not read, in b, c"]


@pytest.mark.parametrize(("charset", "words"), [("gbk", ["支", "只", "双"]), ("cp1251", ["Ні"])])
def test_right_text_that_is_valid_utf8_by_chance_needs_no_cure(mysql, charset, words):
    legacy_table(mysql, f"text CHARSET {charset}", [word.encode(charset) for word in words])
    assert mysql.scan()[0]["clean"]


@pytest.mark.parametrize(
    ("index", "other", "is_cured"),
    [("a", "Muller AG", False), ("a(6)", "Muller KG", False), ("a, id", "Muller AG", True)],
)
def test_no_cure_is_given_that_would_stop_halfway(mysql, index, other, is_cured):
    legacy_table(mysql, f"varchar(30), UNIQUE ({index})", ["Müller AG".encode(), other.encode()])
    statements = mysql.scan()[0]["mislabelled_columns"][0]["statements"]
    mysql.run(*statements, "SELECT 1")
    assert texts(mysql) == ["Müller AG" if is_cured else "MÃ¼ller AG", other]


@pytest.mark.parametrize(("towns", "is_cured"), [("Évry Épinal", True), ("Vevé Veve", False)])
def test_right_text_beside_it_in_an_index_counts_as_what_it_says(mysql, towns, is_cured):
    mysql.run(
        "CREATE TABLE t (id int PRIMARY KEY, a char(9), b char(9), UNIQUE (a, b)) CHARSET latin1",
        "INSERT INTO t VALUES (1, 'MÃ¼ller', '{}'), (2, 'Muller', '{}')".format(*towns.split()),
    )
    mysql.run(*mysql.scan()[0]["mislabelled_columns"][0]["statements"], "SELECT 1")
    assert texts(mysql)[0] == ("Müller" if is_cured else "MÃ¼ller")


def test_columns_that_a_user_has_no_rights_to_are_not_called_clean(mysql, request):
    mysql.run("CREATE TABLE t (id int PRIMARY KEY, a text, b text)")
    admin, _ = request.getfixturevalue(f"{request.node.callspec.params['mysql']}_server")
    admin.exec_driver_sql("REVOKE ALL ON shop.* FROM shop@'127.0.0.1'")
    admin.exec_driver_sql("GRANT SELECT (id, a) ON shop.t TO shop@'127.0.0.1'")
    (found,), preview = mysql.scan(), mysql.charset("repair", mysql.location, "--table", "t")
    assert mysql.scan("--table", "t", "--columns", "a")[0]["clean"]
    admin.exec_driver_sql("DROP USER shop@'127.0.0.1'")
    assert (found["clean"], len(found["not_read"])) == (False, 1)
    assert b"cannot see every column" in preview.stderr
