"""From a URL or a SQLite file's path to a connection, and errors that name no password."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa

from ..errors import StoreError
from ..locations import is_url, without_password
from .database import Database
from .mysql import MySQL
from .postgresql import PostgreSQL
from .sqlite import SQLite

# For a URL that names no driver, the first of these that is installed.
_DRIVERS = {
    "postgresql": {"psycopg": "psycopg", "psycopg2": "psycopg2", "pg8000": "pg8000"},
    "mysql": {"pymysql": "pymysql", "MySQLdb": "mysqldb"},
    "mariadb": {"pymysql": "pymysql", "MySQLdb": "mysqldb"},
}
_OVERRULED = ("autocommit", "collation", "use_unicode")
_DATABASES = {"postgresql": PostgreSQL, "mysql": MySQL, "mariadb": MySQL, "sqlite": SQLite}


def describe(error: BaseException) -> str:
    """The driver's own message, without the statement and its values."""
    return " ".join(str(getattr(error, "orig", None) or error).split())


@contextmanager
def as_store_errors(url: sa.URL) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise StoreError(f"this database needs a driver: pip install {error.name}") from None
    except (sa.exc.SQLAlchemyError, UnicodeError) as error:
        message = without_password(describe(error))
        if isinstance(secret := url.password or url.query.get("password"), str):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        raise StoreError(message) from None


@contextmanager
def connect(location: str) -> Iterator[Database]:
    url = _url(location)
    with as_store_errors(url):
        engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        with engine.connect() as connection:
            yield _DATABASES.get(engine.dialect.name, Database)(connection)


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
    # A URL is often an application's own, but we need transactions, and Unicode. The server
    # converts from each column's own character set, and refuses what does not fit.
    url = url.difference_update_query([name for name in url.query if name.lower() in _OVERRULED])
    if url.get_backend_name() in ("mysql", "mariadb"):
        url = url.update_query_dict({"charset": "utf8mb4"})
    if url.get_driver_name().startswith("psycopg"):
        url = url.update_query_dict({"client_encoding": "utf8"})
    return url
