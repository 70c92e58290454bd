"""`tox -e databases`: real PostgreSQL, MariaDB and MySQL servers."""

import pytest
import sqlalchemy as sa

from scrapy_charset.stores.errors import StoreError
from scrapy_charset.stores.sql.connecting import connect
from scrapy_charset.stores.sql.table import find_table
from scrapy_charset.stores.sql.updates import Updater
from scrapy_charset.stores.sql.values import Change

from ..databases import *  # noqa: F403
from ..databases import APPLY, key, texts, three_rows
from .mysql_cases import *  # noqa: F403
from .postgresql_cases import *  # noqa: F403
from .servers import *  # noqa: F403
from .servers import PASSWORD


def test_a_locked_row_is_named_and_left_for_the_next_run(database):
    three_rows(database)
    with database.engine.begin() as other:
        other.exec_driver_sql("SELECT * FROM t WHERE id = 2 FOR UPDATE")
        run = database.apply()
    assert (run.returncode, texts(database)) == (1, ["thé", "crÃ¨me", "café"])
    assert b"key 2, a: left as it is, since another program has locked its row" in run.stderr
    assert (database.apply().returncode, texts(database)[1]) == (0, "crème")


def test_a_locked_table_ends_the_run(database, monkeypatch):
    three_rows(database)
    monkeypatch.setattr(f"scrapy_charset.stores.sql.{database.dialect}.LOCK_WAIT", 1)
    lock = "LOCK t IN SHARE MODE" if database.dialect == "postgresql" else "LOCK TABLES t READ"
    changes = [Change((1,), "a", "thÃ©", "thé"), Change((2,), "a", "crÃ¨me", "crème")]
    with database.engine.begin() as other, connect(database.location) as ours:
        updater = Updater(find_table(ours, "t"))
        other.exec_driver_sql(lock)
        with pytest.raises(StoreError, match="has kept table t locked"):
            updater.apply(changes, lambda current: None)


def test_passwords_are_never_shown(database):
    table = database.create("secret", [key(), sa.Column("name", sa.Text)], [(1, "thÃ©")])
    wrong = database.location.replace(PASSWORD, PASSWORD + "x")
    runs = [
        database.repair(table, *APPLY, "--changes", "changes.jsonl"),
        database.charset("scan", wrong, "--table", "secret", "--json"),
        database.undo(),
    ]
    assert [run.returncode for run in runs] == [0, 2, 0]
    written = [path.read_bytes() for path in database.folder.iterdir()]
    assert PASSWORD.encode() not in b"".join([*written, *(r.stdout + r.stderr for r in runs)])
