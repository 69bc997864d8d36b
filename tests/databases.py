"""Scratch databases. With TEST_POSTGRES_URL set to a server's address, they are made there."""

import os
import uuid
from contextlib import asynccontextmanager

from sqlalchemy import make_url
from sqlalchemy.ext.asyncio import create_async_engine

POSTGRES = os.environ.get("TEST_POSTGRES_URL")


@asynccontextmanager
async def scratch_database(folder):
    name = f"kayley_{uuid.uuid4().hex}"
    if not POSTGRES:
        yield f"sqlite+aiosqlite:///{folder}/{name}.db"
        return
    server = create_async_engine(POSTGRES, isolation_level="AUTOCOMMIT")
    async with server.connect() as connection:
        await connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
        finally:
            await connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    await server.dispose()
