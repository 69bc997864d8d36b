"""Connections to SQLite and PostgreSQL, set up for durability."""

from pathlib import Path
from typing import Any

from sqlalchemy import event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from core.text import Problem

PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")


def sqlite_path(url: str) -> Path | None:
    """The database's file, or None on PostgreSQL."""
    return Path(make_url(url).database or "") if url.startswith("sqlite") else None


def create_engine(url: str) -> AsyncEngine:
    """Its errors never show a statement's parameters, which hold people's words."""
    try:
        engine = create_async_engine(url, hide_parameters=True, pool_pre_ping=not sqlite_path(url))
    except ModuleNotFoundError:
        raise Problem("PostgreSQL needs the postgres extra: install kayley[postgres].") from None
    except (ArgumentError, ValueError):
        raise Problem("The setting database_url is wrong: it can't be read as a URL.") from None
    if path := sqlite_path(url):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise Problem(f"Can't create {path} ({error.strerror}); check database_url.") from None
        event.listen(engine.sync_engine, "connect", _set_pragmas)
    return engine


def _set_pragmas(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
