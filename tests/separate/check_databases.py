"""`tox -e databases`: real PostgreSQL and MariaDB servers, started on loopback."""

import datetime
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from ..databases import *  # noqa: F403
from ..databases import APPLY, Database, key

PASSWORD = "pa55-w0rd"
# Neither server will run as root.
AS_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed; .ci/run shows how to get it"
    return found


@contextmanager
def server(prepare, serve, admin_url):
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        os.chmod(folder, 0o777)
        probe.bind(("127.0.0.1", 0))
        values = {"folder": folder, "port": probe.getsockname()[1]}
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        prepare, serve = (
            [program(name), *(part.format_map(values) for part in rest)]
            for name, *rest in (prepare.split(), serve.split())
        )
        subprocess.run(prepare, cwd=folder, check=True, **AS_USER)
        with subprocess.Popen(serve, cwd=folder, **AS_USER) as process:
            try:
                engine = sa.create_engine(admin_url.format_map(values), poolclass=sa.NullPool)
                with wait_for(engine).execution_options(isolation_level="AUTOCOMMIT") as connection:
                    yield connection, values["port"]
            finally:
                process.terminate()


def wait_for(engine):
    for _ in range(300):
        try:
            return engine.connect()
        except sa.exc.OperationalError:
            time.sleep(0.1)
    return engine.connect()


@pytest.fixture(scope="module", params=["postgresql", "mariadb"])
def urls(request):
    if request.param == "postgresql":
        with server(
            "initdb -D {folder}/data -U shop -A scram-sha-256 --pwfile {folder}/password "
            "-N -E UTF8 --no-locale",
            "postgres -D {folder}/data -h 127.0.0.1 -p {port} -k {folder} -F",
            f"postgresql+psycopg://shop:{PASSWORD}@127.0.0.1:{{port}}/postgres",
        ) as (connection, port):
            connection.exec_driver_sql("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
            yield "postgresql", "psycopg", f"://shop:{PASSWORD}@127.0.0.1:{port}/postgres"
        return
    with server(
        "mariadb-install-db --no-defaults --datadir={folder}/data "
        "--auth-root-authentication-method=normal",
        # Lenient, as old servers are: it stores ? for what a column cannot hold.
        "mariadbd --no-defaults --datadir={folder}/data --bind-address=127.0.0.1 --port={port} "
        "--socket={folder}/socket --sql-mode= --skip-name-resolve",
        "mysql+pymysql://root@/?unix_socket={folder}/socket",
    ) as (connection, port):
        connection.exec_driver_sql(
            "CREATE DATABASE shop CHARSET utf8mb4 COLLATE utf8mb4_general_ci"
        )
        connection.exec_driver_sql(
            f"GRANT ALL ON shop.* TO shop@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
        )
        yield "mysql", "pymysql", f"://shop:{PASSWORD}@127.0.0.1:{port}/shop"


@pytest.fixture
def database(urls, tmp_path):
    dialect, driver, rest = urls
    return Database(dialect + rest, f"{dialect}+{driver}{rest}", tmp_path)


def test_a_character_set_that_cannot_hold_the_result(database):
    kind = mysql.VARCHAR(40, charset="latin1")
    if database.dialect == "postgresql":
        url = database.engine.url.set(database="latin").render_as_string(hide_password=False)
        database, kind = Database(url, url, database.folder), sa.Text
    before = [(1, "×àéíèê ñî ñâèñòêîì"), (2, "CafÃ©")]
    table = database.create("narrow", [key(), sa.Column("name", kind)], before)
    run = database.repair(table, *APPLY)
    assert (run.returncode, b"character set or type cannot hold" in run.stderr) == (1, True)
    assert database.rows(table) == [before[0], (2, "Café")]


def test_each_databases_own_types(database):
    when = datetime.datetime(2020, 1, 2, 3, 4, 5)
    if database.dialect == "postgresql":
        columns = [key("id", sa.Uuid), key("at", sa.DateTime)]
        columns += [
            sa.Column("tags", postgresql.ARRAY(sa.String(9))),
            sa.Column("data", postgresql.JSONB),
        ]
        first = (uuid.UUID(int=5), when)
        before, after = ((*first, [text, None], {"b": text, "a": 1}) for text in ("thÃ©", "thé"))
    else:
        stamp = sa.text("CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP")
        columns = [key("id", sa.BINARY(2)), sa.Column("at", sa.TIMESTAMP, server_default=stamp)]
        columns += [sa.Column("name", sa.Text), sa.Column("choice", sa.Enum("thÃ©"))]
        before, after = ((b"\xff\x01", when, text, "thÃ©") for text in ("thÃ©", "thé"))
    table = database.create("special", columns, [before])
    assert (database.repair(table, *APPLY).returncode, database.rows(table)) == (0, [after])
    assert (database.undo().returncode, database.rows(table)) == (0, [before])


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
