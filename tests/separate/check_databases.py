"""`tox -e databases`: real PostgreSQL, MariaDB and MySQL servers."""

import sqlalchemy as sa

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


def test_a_url_cannot_switch_transactions_off(database):
    three_rows(database)
    database.trigger("NEW.id = 2", "n = NEW.n + 1")
    database.location += "?autocommit=true"
    assert (database.apply().returncode, texts(database)) == (1, ["thé", "crÃ¨me", "café"])


def test_a_url_cannot_narrow_the_connection(database):
    garbled = "Álvaro с чаем".encode().decode("latin-1")
    table = database.create("t", [key(), sa.Column("a", sa.Text)], [(1, garbled)])
    database.location += (
        "?charset=latin1" if database.dialect == "mysql" else "?client_encoding=latin1"
    )
    assert (database.repair(table, *APPLY).returncode, texts(database)) == (0, ["Álvaro с чаем"])
    assert (database.undo().returncode, texts(database)) == (0, [garbled])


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
