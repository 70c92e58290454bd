import sqlite3
from contextlib import closing

import pytest

from .crawling import ROOT
from .databases import *  # noqa: F403
from .databases import APPLY, Database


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
    ("options", "message"),
    [
        ([], b"name a table with --table. The tables are: t"),
        (["--table", "t", "--columns", "id"], b"column id is a key"),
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
