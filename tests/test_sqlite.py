import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy.dialects import mssql, oracle

from scrapy_charset.stores.sql import database as engines

from .crawling import ROOT
from .databases import *  # noqa: F403
from .databases import APPLY, Database, texts, three_rows


@pytest.fixture
def database(tmp_path):
    (tmp_path / "shop.db").touch()
    return Database(str(tmp_path / "shop.db"), f"sqlite:///{tmp_path}/shop.db", tmp_path)


def script(database, text, query="SELECT * FROM t ORDER BY id"):
    with closing(sqlite3.connect(database.location)) as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.executescript(text)
        return connection.execute(query).fetchall()


def test_whatever_sqlite_lets_a_column_hold(database):
    script(
        database,
        """CREATE TABLE parent (code PRIMARY KEY);
        CREATE TABLE t (id INTEGER PRIMARY KEY, a UNIQUE ON CONFLICT REPLACE, b REFERENCES parent);
        INSERT INTO t VALUES (1, 12, 'clÃ©'), (2, x'ff', NULL), (3, 'thÃ©', NULL), (4, 'thé', NULL),
            (5, CAST(x'e9' AS TEXT), NULL), (6, '{"a": "crÃ¨me"}', NULL);""",
    )
    run = database.charset("repair", database.location, "--table", "t", *APPLY)
    assert b"row 5: a holds bytes that are not UTF-8" in run.stderr
    rows = script(database, "")
    assert [row[1] for row in rows] == [12, b"\xff", "thÃ©", "thé", "\ufffd", '{"a": "crème"}']
    assert rows[0][2] == "clÃ©"


@pytest.mark.parametrize(
    ("rule", "insert"), [("ON CONFLICT REPLACE", "INSERT"), ("", "INSERT OR REPLACE")]
)
def test_a_trigger_may_replace_no_row(database, rule, insert):
    script(
        database,
        f"""CREATE TABLE t (id INTEGER PRIMARY KEY, a);
        CREATE TABLE slugs (a UNIQUE {rule}, id);
        CREATE TRIGGER note AFTER UPDATE ON t BEGIN {insert} INTO slugs VALUES (new.a, new.id); END;
        INSERT INTO t VALUES (1, 'thÃ©'), (2, 'thé');
        INSERT INTO slugs VALUES ('thé', 2);""",
    )
    assert database.charset("repair", database.location, "--table", "t", *APPLY).returncode == 1
    assert script(database, "", "SELECT * FROM slugs") == [("thé", 2)]


def test_a_schema_that_is_not_utf8_is_searched_too(database):
    script(
        database,
        """CREATE TABLE t (id INTEGER PRIMARY KEY, a);
        CREATE TABLE slugs (a UNIQUE ON CONFLICT REPLACE, b DEFAULT 'caf?');
        CREATE TRIGGER note AFTER UPDATE ON t BEGIN INSERT INTO slugs (a) VALUES (new.a); END;
        INSERT INTO t VALUES (1, 'thÃ©'), (2, 'crÃ¨me');
        INSERT INTO slugs VALUES ('thé', 2);
        PRAGMA writable_schema = ON;
        UPDATE sqlite_master SET sql = replace(sql, '?', CAST(x'e9' AS TEXT));""",
    )
    database.charset("repair", database.location, "--table", "t", *APPLY)
    assert script(database, "") == [(1, "thÃ©"), (2, "crème")]


def test_a_trigger_may_ignore_its_own_conflicts(database):
    script(
        database,
        """CREATE TABLE t (id INTEGER PRIMARY KEY, a);
        CREATE TABLE dirty (id INTEGER PRIMARY KEY);
        CREATE TRIGGER note AFTER UPDATE ON t BEGIN INSERT OR IGNORE INTO dirty VALUES (1); END;
        INSERT INTO t VALUES (1, 'thÃ©');""",
    )
    database.charset("repair", database.location, "--table", "t", *APPLY)
    assert script(database, "") == [(1, "thé")]
    database.charset("undo", APPLY[-1], database.location)
    assert script(database, "") == [(1, "thÃ©")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], b"name a table with --table. The tables are: t"),
        (["--table", "t", "--columns", "id"], b"column id is a key"),
        (["--table", "t", "--all-tables"], b"not both"),
        (["--table", "t", "--may-change", "b", *APPLY], b"column b does not exist"),
        (["--table", "t", "--apply"], b"--apply and --undo-file FILE go together"),
        (["--table", "t", "--apply", "--undo-file", "notes.txt"], b"is never overwritten"),
    ],
)
def test_mistakes_are_named(database, options, message):
    before = script(
        database, "CREATE TABLE t (id PRIMARY KEY, a); INSERT INTO t VALUES (1, 'thÃ©')"
    )
    (database.folder / "notes.txt").write_text("mine")
    run = database.charset("repair", database.location, *options)
    assert (run.returncode, message in run.stderr) == (2, True)
    assert (script(database, ""), (database.folder / "notes.txt").read_text()) == (before, "mine")


def test_a_version_1_undo_file_still_works(database):
    script(database, "CREATE TABLE t (id PRIMARY KEY, a); INSERT INTO t VALUES (x'00ff', 'thé')")
    run = database.charset("undo", ROOT / "tests/golden/undo-1.jsonl", database.location)
    assert (run.returncode, script(database, "")) == (0, [(b"\0\xff", "thÃ©")])


def test_a_version_2_undo_file_still_works(database):
    script(
        database,
        """CREATE TABLE t (id PRIMARY KEY, a); INSERT INTO t VALUES (CAST(x'ff' AS TEXT), 'thé');
        CREATE TABLE u (id, n, a, PRIMARY KEY (n, id));
        INSERT INTO u VALUES (x'00', 1.5, 'café')""",
    )
    run = database.charset("undo", ROOT / "tests/golden/undo-2.jsonl", database.location)
    assert (run.returncode, texts(database), texts(database, "u")) == (0, ["thÃ©"], ["cafÃ©"])


def test_a_version_1_undo_file_is_continued_as_version_1(database):
    script(database, "CREATE TABLE t (id PRIMARY KEY, a); INSERT INTO t VALUES (x'00ff', 'thÃ©')")
    golden = (ROOT / "tests/golden/undo-1.jsonl").read_text()
    old = golden.replace('"shop.db"', json.dumps(database.location))
    (database.folder / "undo.jsonl").write_text(old)
    assert database.apply().returncode == 0
    assert (database.folder / "undo.jsonl").read_text() == old + old.partition("\n")[2]


def test_a_newer_undo_file_is_refused(database):
    (database.folder / "undo.jsonl").write_text('{"format": "scrapy-charset-undo", "version": 3}')
    run = database.undo()
    assert (run.returncode, b"needs a newer scrapy-charset" in run.stderr) == (2, True)


def test_rows_that_paging_misses_are_counted(database):
    """The key tells A from a, and the column, by which rows are sorted, does not."""
    database.run(
        "CREATE TABLE t (id COLLATE NOCASE, a, PRIMARY KEY (id COLLATE BINARY))",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1999) "
        "INSERT INTO t SELECT i, 'ok' FROM n",
        "INSERT INTO t VALUES ('a', 'ok'), ('A', 'ok')",
    )
    (found,) = database.scan()
    assert (found["clean"], found["not_read"]) == (False, ["1 of its 2001 rows"])
    run = database.apply()
    assert (run.returncode, b"NOT READ: 1 of its 2001 rows" in run.stdout) == (1, True)


def test_a_full_text_index_is_not_taken_for_tables(database):
    database.run("CREATE VIRTUAL TABLE words USING fts5(a)", "INSERT INTO words VALUES ('thÃ©')")
    assert [part["table"] for part in database.scan("--all-tables")] == ["words"]
    run = database.apply("--table", "WORDS_content")
    assert (run.returncode, b"part of an index" in run.stderr) == (2, True)


def test_a_table_that_is_only_named_like_part_of_an_index_is_read(database):
    database.run(
        "CREATE TABLE pages_content (id integer PRIMARY KEY, a text)",
        "CREATE VIRTUAL TABLE pages USING fts5(a, content='pages_content', content_rowid='id')",
    )
    assert [part["table"] for part in database.scan("--all-tables")] == ["pages_content"]


def test_a_referenced_generated_column_holds_its_source_back(database):
    database.run(
        "CREATE TABLE t (id PRIMARY KEY, a, slug AS (lower(a)) UNIQUE)",
        "CREATE TABLE child (c REFERENCES t (slug))",
        "INSERT INTO t VALUES (1, 'thÃ©')",
    )
    assert b"slug would change too, and keys" in database.apply("--may-change", "slug").stderr
    assert texts(database) == ["thÃ©"]


def test_an_engine_that_is_known_only_through_sqlalchemy(database):
    three_rows(database)
    database.run("CREATE TABLE child (c REFERENCES T (a))", "ALTER TABLE t ADD odd")
    with database.engine.connect() as connection:
        engine = engines.Database(connection)
        layout = engine.layout(engines.Name("t", None))
        assert [column.holds for column in layout.columns] == [None, "text", None, "unknown"]
        assert (layout.key, layout.linked) == (["id"], {"a"})
        # SQL Server has no FOR UPDATE, and SQLAlchemy leaves it out without a word.
        for dialect, locks in ((mssql, False), (oracle, True)):
            connection.dialect = dialect.dialect()
            assert engine.locks_rows(layout) == locks


def test_a_damaged_file_is_named(database):
    (database.folder / "shop.db").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    assert "not a database" in database.scan()[0]["error"]


def test_every_refusal_is_listed_in_json(database):
    database.run(
        "CREATE TABLE t (id TEXT PRIMARY KEY, a)", *["INSERT INTO t VALUES (NULL, 'thÃ©')"] * 30
    )
    run = database.apply("--json")
    assert [refusal["reason"] for refusal in json.loads(run.stdout)["refusals"]] == [
        "its key is NULL"
    ] * 30
    assert run.stderr.count(b"its key is NULL") == 20


def test_undo_leaves_a_value_that_was_edited_since(database):
    three_rows(database)
    database.apply()
    database.run("UPDATE t SET a = 'mine' WHERE id = 2")
    assert (database.undo().returncode, texts(database)) == (1, ["thÃ©", "mine", "cafÃ©"])


@pytest.mark.parametrize(
    "module", ["fts5(a, content=t)", "FTS4(content='T', a)", "fts5(a, content=v, content_rowid=id)"]
)
def test_an_index_that_would_go_stale_is_named_with_its_cure(database, module):
    three_rows(database)
    database.run("CREATE VIEW V AS SELECT * FROM t")
    database.run(f"CREATE VIRTUAL TABLE words USING {module}")
    run = database.apply("--all-tables", "--json")
    (part,) = json.loads(run.stdout)["parts"]
    assert (run.returncode, part["table"]) == (0, "t")
    cure = part["warnings"][0].partition("run: ")[2]
    assert database.run(cure, "SELECT a FROM words WHERE words MATCH 'thé'") == [("thé",)]
    database.run(f"CREATE TRIGGER g AFTER UPDATE ON t BEGIN {cure}; END")
    assert b"full-text" not in database.apply().stderr


def test_an_undo_line_that_lacks_a_field_is_counted(database):
    three_rows(database)
    database.apply()
    path = database.folder / "undo.jsonl"
    path.write_text(path.read_text().replace('"before"', '"was"', 1))
    result = json.loads(database.charset("undo", path, database.location, "--json").stdout)
    assert (result["restored_values"], result["unreadable_lines"]) == (2, 1)


def test_the_undo_command_that_is_printed_can_be_pasted(database):
    three_rows(database)
    (database.folder / "shop.db").rename(database.folder / "my shop.db")
    run = database.charset("repair", "my shop.db", "--table", "t", *APPLY)
    assert b"scrapy charset undo undo.jsonl 'my shop.db'" in run.stdout
