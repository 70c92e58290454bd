"""Real database servers, started on loopback. Each test gets empty databases."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from ..databases import Database

PASSWORD = "pa55-w0rd"
# No server will run as root.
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


# MySQL cannot be installed beside MariaDB, so this names its program. `.ci/run` sets it.
MYSQLD = os.environ.get("MYSQLD")


@pytest.fixture(scope="module")
def postgresql_server():
    with server(
        "initdb -D {folder}/data -U shop -A scram-sha-256 --pwfile {folder}/password "
        "-N -E UTF8 --no-locale",
        "postgres -D {folder}/data -h 127.0.0.1 -p {port} -k {folder} -F",
        f"postgresql+psycopg://shop:{PASSWORD}@127.0.0.1:{{port}}/postgres",
    ) as started:
        yield started


def mysql_family(prepare, name):
    return server(
        prepare,
        # Lenient, as old servers are: it stores ? for what a column cannot hold.
        name + " --no-defaults --datadir={folder}/data --bind-address=127.0.0.1 --port={port} "
        "--socket={folder}/socket --sql-mode= --skip-name-resolve --skip-log-bin "
        "--loose-mysqlx=OFF --innodb-flush-log-at-trx-commit=0",
        "mysql+pymysql://root@/?unix_socket={folder}/socket",
    )


@pytest.fixture(scope="module")
def mariadb_server():
    prepare = "mariadb-install-db --no-defaults --datadir={folder}/data "
    with mysql_family(prepare + "--auth-root-authentication-method=normal", "mariadbd") as started:
        yield started


@pytest.fixture(scope="module")
def mysql_server():
    if not MYSQLD:
        pytest.skip("MYSQLD names no MySQL server")
    prepare = MYSQLD + " --no-defaults --initialize-insecure --datadir={folder}/data"
    with mysql_family(prepare, MYSQLD) as started:
        yield started


def new_postgresql(started, folder, encoding="UTF8"):
    admin, port = started
    admin.exec_driver_sql("DROP DATABASE IF EXISTS shop WITH (FORCE)")
    admin.exec_driver_sql(f"CREATE DATABASE shop ENCODING '{encoding}' TEMPLATE template0")
    rest = f"://shop:{PASSWORD}@127.0.0.1:{port}/shop"
    database = Database(
        "postgresql" + rest, f"postgresql+psycopg{rest}?client_encoding=utf8", folder
    )
    database.run("CREATE SCHEMA other")
    return database


def new_mysql(started, folder):
    admin, port = started
    admin.exec_driver_sql(f"CREATE USER IF NOT EXISTS shop@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")
    for name in ("other", "shop"):
        admin.exec_driver_sql(f"DROP DATABASE IF EXISTS {name}")
        admin.exec_driver_sql(f"CREATE DATABASE {name} CHARSET utf8mb4 COLLATE utf8mb4_general_ci")
        admin.exec_driver_sql(f"GRANT ALL ON {name}.* TO shop@'127.0.0.1'")
    rest = f"://shop:{PASSWORD}@127.0.0.1:{port}/shop"
    return Database("mysql" + rest, "mysql+pymysql" + rest, folder)


@pytest.fixture
def postgresql(postgresql_server, tmp_path):
    return new_postgresql(postgresql_server, tmp_path)


@pytest.fixture(params=["mariadb", "mysql"])
def mysql(request, tmp_path):
    return new_mysql(request.getfixturevalue(f"{request.param}_server"), tmp_path)


@pytest.fixture(params=["postgresql", "mariadb", "mysql"])
def database(request, tmp_path):
    new = new_postgresql if request.param == "postgresql" else new_mysql
    return new(request.getfixturevalue(f"{request.param}_server"), tmp_path)
