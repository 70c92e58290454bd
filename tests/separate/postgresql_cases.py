"""What only PostgreSQL can hold. `check_databases.py` runs it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from ..databases import Database, texts, three_rows
from .servers import PASSWORD, new_postgresql, program


def test_domains_and_arrays_are_read(postgresql):
    def fill(word):
        return f"""INSERT INTO t VALUES (1, '{{"k": "{word}"}}', ARRAY['["{word}"]']::doc[],
            '[-1:0]={{{word},x}}', '{word}')"""

    postgresql.run(
        "CREATE DOMAIN doc AS jsonb; CREATE DOMAIN tags AS varchar(9)[]",
        "CREATE DOMAIN word AS text; CREATE DOMAIN title AS word",
        "CREATE TABLE t (id int PRIMARY KEY, a doc, b doc[], c tags, d title)",
        fill("thé"),
    )
    sound = postgresql.dump()
    postgresql.run("DELETE FROM t", fill("thÃ©"))
    assert (postgresql.apply().returncode, postgresql.dump()) == (0, sound)


def test_text_in_other_types_is_read_but_not_changed(postgresql):
    postgresql.run(
        "CREATE EXTENSION hstore; CREATE TYPE pair AS (n int, s text)",
        "CREATE TYPE drink AS ENUM ('thÃ©'); CREATE TYPE span AS RANGE (subtype = text)",
        "CREATE TABLE t (id uuid PRIMARY KEY, e drink, es drink[], h hstore, p pair, x xml)",
        "ALTER TABLE t ADD r span DEFAULT '[thÃ©,z)'",
        "INSERT INTO t VALUES (gen_random_uuid(), 'thÃ©', '{thÃ©}', 'k=>thÃ©', '(1,thÃ©)', 'thÃ©')",
    )
    (found,), before = postgresql.scan(), postgresql.dump()
    assert [kept["field"] for kept in found["not_repaired"]] == ["e", "es", "h", "p", "x", "r"]
    assert (found["clean"], postgresql.apply().returncode, postgresql.dump()) == (False, 0, before)


def test_a_deferred_constraint_costs_one_value(postgresql):
    three_rows(postgresql)
    postgresql.run(
        "ALTER TABLE t ADD UNIQUE (a) DEFERRABLE INITIALLY DEFERRED",
        "INSERT INTO t VALUES (4, 'crème', 0)",
    )
    run = postgresql.apply()
    assert (run.returncode, b"key 2, a: left as it is" in run.stderr) == (1, True)
    assert texts(postgresql) == ["thé", "crÃ¨me", "café", "crème"]


def test_bad_bytes_cost_their_own_values(postgresql_server, tmp_path):
    database = new_postgresql(postgresql_server, tmp_path, "SQL_ASCII")
    database.run(
        "CREATE TABLE t (id text PRIMARY KEY, a text, b text)",
        r"INSERT INTO t VALUES ('a', 'thÃ©', E'\xe9'), (E'b\xff', 'thÃ©', 'ok')",
        r"INSERT INTO t SELECT E'c\xff' || n, 'ok', 'ok' FROM generate_series(1, 2100) n",
    )
    query = "SELECT a FROM t WHERE a <> 'ok'"
    run = database.apply()
    assert b"row 1: b holds bytes that are not UTF-8 (key a)" in run.stderr
    assert (b"of 2102 rows" in run.stdout, database.run(query)) == (True, [("thé",)] * 2)
    assert (database.undo().returncode, database.run(query)) == (0, [("thÃ©",)] * 2)


def test_an_encoding_that_cannot_hold_the_result(postgresql_server, tmp_path):
    database = new_postgresql(postgresql_server, tmp_path, "LATIN1")
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, a text)",
        "INSERT INTO t VALUES (1, 'Ð¼Ð¾Ð»Ð¾ÐºÐ¾'), (2, 'cafÃ©'), (3, 'thé'), (4, 'crème')",
    )
    run = database.apply()
    assert (run.returncode, b"character set or type cannot hold" in run.stderr) == (1, True)
    assert texts(database) == ["Ð¼Ð¾Ð»Ð¾ÐºÐ¾", "café", "thé", "crème"]


def legacy_database(server, folder, encoding, words):
    """Its table t holds them in UTF-8."""
    database = new_postgresql(server, folder, encoding)
    database.run("CREATE TABLE t (id int PRIMARY KEY, a text)")
    for number, word in enumerate(words):
        data = f"decode('{word.encode().hex()}', 'hex')"
        database.run(f"INSERT INTO t VALUES ({number}, convert_from({data}, 'SQL_ASCII'))")
    return database


def cured_copy(database, server, meanwhile="SELECT 1"):
    run = database.apply("--json")
    assert (run.returncode, database.run("SELECT a FROM t WHERE id = 0")) == (1, [("cafÃ©",)])
    database.run(meanwhile)
    admin, port = server
    admin.exec_driver_sql("DROP DATABASE IF EXISTS shop_utf8")
    access = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "shop", "PGPASSWORD": PASSWORD}
    path = f"{Path(program('initdb')).parent}:{os.environ['PATH']}"
    for command in json.loads(run.stdout)["mislabelled_columns"][0]["statements"]:
        subprocess.run(command, shell=True, check=True, env={**access, "PATH": path})
    return Database(None, database.engine.url.set(database="shop_utf8"), database.folder)


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1252"])
def test_a_legacy_database_that_holds_utf8(postgresql_server, tmp_path, encoding):
    words = ["café", "с чаем"]
    database = legacy_database(postgresql_server, tmp_path, encoding, words)
    assert texts(cured_copy(database, postgresql_server)) == words


@pytest.mark.parametrize("right", ["Crème", "CAFÉ®"])
def test_the_cure_keeps_right_text_in_other_tables(postgresql_server, tmp_path, right):
    database = legacy_database(postgresql_server, tmp_path, "LATIN1", ["café"])
    database.run(f"CREATE TABLE other.u AS SELECT 1 AS id, '{right}'::text AS a")
    assert texts(cured_copy(database, postgresql_server), "other.u") == [right]


def test_the_cure_fails_rather_than_store_bytes_that_are_not_utf8(postgresql_server, tmp_path):
    database = legacy_database(postgresql_server, tmp_path, "LATIN1", ["café"])
    with pytest.raises(subprocess.CalledProcessError):
        cured_copy(database, postgresql_server, meanwhile="INSERT INTO t VALUES (7, 'Crème')")


def test_the_key_of_a_table_that_inherits_is_never_changed(postgresql):
    postgresql.run(
        "CREATE TABLE t (id int PRIMARY KEY, a text)",
        "CREATE TABLE heir (PRIMARY KEY (a)) INHERITS (t)",
        "INSERT INTO heir VALUES (1, 'thÃ©')",
    )
    assert (b"it is a key" in postgresql.apply().stdout, texts(postgresql)) == (True, ["thÃ©"])


def test_all_tables_takes_each_schema_and_no_partition_twice(postgresql):
    postgresql.run(
        'CREATE TABLE other."a.b%" (id int PRIMARY KEY, a text) PARTITION BY RANGE (id)',
        'CREATE TABLE low PARTITION OF other."a.b%" FOR VALUES FROM (0) TO (9)',
        "INSERT INTO low VALUES (1, 'thÃ©')",
    )
    three_rows(postgresql)
    assert [part["table"] for part in postgresql.scan("--all-tables")] == ["other.a.b%", "t"]
    assert (postgresql.apply("--all-tables").returncode, texts(postgresql, "low")) == (0, ["thé"])
    assert (postgresql.undo().returncode, texts(postgresql, "low")) == (0, ["thÃ©"])


def test_what_a_user_may_not_see_or_write(postgresql):
    three_rows(postgresql)
    postgresql.run(
        f"CREATE ROLE clerk LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON t TO clerk",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE TABLE other.secret (a text)",
    )
    postgresql.location = postgresql.location.replace("//shop", "//clerk")
    secret, found = postgresql.scan("--all-tables")
    assert "permission denied" in secret["error"]
    assert (found["clean"], "row-level security" in found["not_read"][0]) == (False, True)
    run = postgresql.apply()
    assert (run.returncode, b"permission denied" in run.stderr) == (2, True)


def test_a_version_1_undo_file_with_an_array_and_padding(postgresql):
    postgresql.run(
        "CREATE TABLE t (id timestamp PRIMARY KEY, a text[], b char(6))",
        "INSERT INTO t VALUES ('2020-01-02 03:04:05', '{thé,NULL}', 'thÃ©')",
    )
    golden = Path(__file__).parents[1] / "golden/undo-1-postgresql.jsonl"
    assert postgresql.charset("undo", golden, postgresql.location).returncode == 0
    assert postgresql.run("SELECT a, b FROM t") == [(["thÃ©", None], "thÃ©  ")]


def test_running_text_in_an_array_keeps_its_spaces(postgresql):
    postgresql.run(
        "CREATE TABLE t (id int PRIMARY KEY, a text[])",
        "INSERT INTO t VALUES (1, ARRAY[['The ', 'cafÃ©', ' opens.'], [' a ', ' b ', ' c ']])",
    )
    assert postgresql.apply("--trim").returncode == 0
    assert postgresql.run("SELECT a FROM t") == [([["The ", "café", " opens."], ["a", "b", "c"]],)]


def test_columns_that_a_parent_table_hides_are_named(postgresql):
    three_rows(postgresql)
    postgresql.run("CREATE TABLE heir (seen date) INHERITS (t)")
    assert b"inherit" not in postgresql.apply().stderr
    postgresql.trigger("NEW.id = 0", None)
    assert b"the tables that inherit from it also have seen," in postgresql.apply().stderr


def test_a_view_is_read_only_if_it_is_named(postgresql):
    three_rows(postgresql)
    postgresql.run("CREATE MATERIALIZED VIEW kept AS TABLE t", "CREATE VIEW shown AS TABLE t")
    assert [part["table"] for part in postgresql.scan("--all-tables")] == ["t"]
    found = postgresql.scan("--table", "kept", "--table", "shown")
    assert [part["repairable_rows"] for part in found] == [[1, 2, 3]] * 2


def test_a_rule_is_told_of_as_a_trigger_is(postgresql):
    three_rows(postgresql)
    postgresql.run(
        "CREATE TABLE log (a text)",
        "CREATE RULE r AS ON UPDATE TO t DO ALSO INSERT INTO log VALUES (NEW.a)",
    )
    run = postgresql.apply()
    assert (b"neither checked nor undone" in run.stderr, texts(postgresql)[0]) == (True, "thé")
