"""From a URL or a SQLite file's path to a connection, and errors that name no password."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..errors import StoreError
from ..locations import is_url, without_password

# For a URL that names no driver, the first of these that is installed.
_DRIVERS = {
    "postgresql": {"psycopg": "psycopg", "psycopg2": "psycopg2", "pg8000": "pg8000"},
    "mysql": {"pymysql": "pymysql", "MySQLdb": "mysqldb"},
    "mariadb": {"pymysql": "pymysql", "MySQLdb": "mysqldb"},
}
_LOCK_WAIT = 30


def describe(error: BaseException) -> str:
    """The driver's own message, without the statement and its values."""
    return " ".join(str(getattr(error, "orig", None) or error).split())


@contextmanager
def connect(location: str) -> Iterator[sa.Connection]:
    secret = None
    try:
        url = _url(location)
        secret = url.password or url.query.get("password")
        engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        if engine.dialect.name == "sqlite":
            _prepare_sqlite(engine)
        with engine.connect() as connection:
            yield connection
    except ImportError as error:
        raise StoreError(f"this database needs a driver: pip install {error.name}") from None
    except (sa.exc.SQLAlchemyError, UnicodeError) as error:
        message = without_password(describe(error))
        if isinstance(secret, str):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        raise StoreError(message) from None


def _parse(location: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(re.sub("^postgres://", "postgresql://", location))
        if "@" not in (url.host or ""):
            return url
    raise StoreError("this is no database URL. In a password, write @ as %40")


def _url(location: str) -> sa.URL:
    url = _parse(location) if is_url(location) else sa.URL.create("sqlite", database=location)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        raise StoreError("there is no such SQLite file")  # connecting would make one
    if drivers := _DRIVERS.get(url.drivername):
        module = next(filter(find_spec, drivers), next(iter(drivers)))
        url = url.set(drivername=f"{url.drivername}+{drivers[module]}")
    # The server converts from each column's own character set, and refuses what does not fit.
    if url.get_backend_name() in ("mysql", "mariadb") and "charset" not in url.query:
        url = url.update_query_dict({"charset": "utf8mb4"})
    if url.get_driver_name().startswith("psycopg") and "client_encoding" not in url.query:
        url = url.update_query_dict({"client_encoding": "utf8"})
    return url


def _prepare_sqlite(engine: sa.Engine) -> None:
    @sa.event.listens_for(engine, "connect")
    def on_connect(connection: Any, record: object) -> None:
        connection.isolation_level = None  # transactions are begun by hand, with the lock
        connection.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT * 1000}")
        connection.text_factory = _text


def _text(data: bytes) -> str | bytes:
    """SQLite stores any bytes as text. What is not UTF-8 is reported, and left alone."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return Undecodable(data)


class Undecodable(bytes):
    pass
