"""What must hold on every database. `test_sqlite.py` and `separate/check_databases.py` run it."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
import sqlalchemy as sa

from scrapy_charset.stores.sql.connecting import connect
from scrapy_charset.stores.sql.table import find_table
from scrapy_charset.stores.sql.updates import Updater
from scrapy_charset.stores.sql.values import Change

from .crawling import environment, scrapy_command

APPLY = ("--apply", "--undo-file", "undo.jsonl")
TURKISH = "Yaðmurlu havada dýþarý çýkmayýn"


class Database:
    def __init__(self, location, url, folder):
        self.location, self.folder = location, folder
        self.engine = sa.create_engine(url, poolclass=sa.NullPool)
        self.dialect = self.engine.dialect.name

    def create(self, name, columns, rows):
        table = sa.Table(name, sa.MetaData(), *columns)
        with self.engine.begin() as connection:
            table.drop(connection, checkfirst=True)
            table.create(connection)
            connection.execute(
                table.insert(), [dict(zip(table.c.keys(), r, strict=True)) for r in rows]
            )
        return table

    def rows(self, table):
        with self.engine.connect() as connection:
            return list(map(tuple, connection.execute(table.select().order_by(*table.primary_key))))

    def charset(self, *arguments):
        return scrapy_command("charset", *arguments, cwd=self.folder)

    def repair(self, table, *options):
        return self.charset("repair", self.location, "--table", table.name, *options)

    def undo(self):
        return self.charset("undo", "undo.jsonl", self.location)


def key(name="id", kind=sa.Integer):
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def test_scan_preview_apply_and_undo(database):
    before = [
        ("cafÃ©", 1, " CafÃ©\u200b", {"n": ["thÃ©", 1.5], "clÃ©": None}, 5),
        ("cafÃ©", 2, None, None, None),
        ("z", 1, "Caf\ufffd'; DROP TABLE x; --", {"n": "ok"}, 7),
    ]
    columns = [
        *(key("sku", sa.String(20)), key("order"), sa.Column('na"me %s :x', sa.Text)),
        *(sa.Column("data", sa.JSON(none_as_null=True)), sa.Column("stock", sa.Integer)),
    ]
    table = database.create("odd table", columns, before)
    run = database.charset("scan", database.location, "--table", table.name, "--json")
    (found,) = json.loads(run.stdout)["files"]
    assert (found["rows"], found["mojibake"], found["rescrape_keys"]) == (3, 2, [["z", 1]])
    assert b"Would change 2 values in 1 of 3 rows" in database.repair(table).stdout
    assert database.rows(table) == before

    assert database.repair(table, *APPLY).returncode == 0
    repaired = ("cafÃ©", 1, " Café\u200b", {"n": ["thé", 1.5], "clÃ©": None}, 5)
    assert database.rows(table) == [repaired, *before[1:]]
    where = ("--where", "stock = 5 AND sku NOT LIKE '%:x%'")
    assert database.repair(table, *APPLY, "--strip", "--trim", *where).returncode == 0
    assert database.rows(table)[0][2] == "Café"
    assert database.undo().returncode == 0
    assert database.rows(table) == before


def test_a_unique_constraint_costs_one_value(database):
    before = [(1, "thé"), (2, "thÃ©"), (3, "crÃ¨me")]
    table = database.create("uniq", [key(), sa.Column("name", sa.String(20), unique=True)], before)
    run = database.repair(table, *APPLY)
    assert (run.returncode, b"key 2, name: left as it is" in run.stderr) == (1, True)
    assert b"would break a unique" in run.stderr
    assert database.rows(table) == [*before[:2], (3, "crème")]
    assert (database.undo().returncode, database.rows(table)) == (0, before)


def test_a_table_without_a_key_is_scanned_but_not_changed(database):
    table = database.create("keyless", [sa.Column("name", sa.Text)], [("CafÃ©",)])
    assert b"Would change 1 values" in database.repair(table).stdout
    run = database.repair(table, *APPLY)
    assert (run.returncode, b"has no primary key" in run.stderr) == (2, True)
    assert database.rows(table) == [("CafÃ©",)]


def test_a_row_that_changed_meanwhile_is_left_even_if_only_in_case(database):
    table = database.create("raced", [key(), sa.Column("name", sa.String(20))], [(1, "CAFÃ© ")])
    with connect(database.location) as connection:
        change = Change((1,), "name", "cafÃ©", "café")
        refused = Updater(find_table(connection, "raced")).apply([change], lambda changes: None)
    assert refused == [(change, "it was changed or deleted meanwhile")]
    assert database.rows(table) == [(1, "CAFÃ© ")]


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_killed_repair_is_finished_by_a_rerun_and_undone(database):
    # Only the first row shows what happened to the short ones.
    before = [(n, TURKISH if n == 0 else "ok" if n % 10 else "Þal") for n in range(20_000)]
    table = database.create("killed", [key(), sa.Column("name", sa.Text)], before)
    command = [sys.executable, "-m", "scrapy", "charset", "repair", database.location]
    undo_file = database.folder / "undo.jsonl"
    for size in (1000, 40_000):
        options = {"cwd": database.folder, "env": environment()}
        with subprocess.Popen([*command, "--table", "killed", *APPLY], **options) as process:
            while process.poll() is None and not (
                undo_file.exists() and undo_file.stat().st_size > size
            ):
                time.sleep(0.002)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    with undo_file.open("ab") as file:
        file.write(b'{"key": [19990], "colu')
    assert database.repair(table, *APPLY, "--jobs", "2").returncode == 0
    assert {name for _, name in database.rows(table)[1:]} == {"ok", "Şal"}
    assert (database.undo().returncode, database.rows(table)) == (0, before)
