"""Alembic's entry: on the application's connection or, for `make migration`, on a scratch one."""

from alembic import context
from sqlalchemy import Connection, create_engine
from sqlmodel import SQLModel

import core.companion  # noqa: F401 - defines every table


def migrate(connection: Connection) -> None:
    context.configure(connection, target_metadata=SQLModel.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with create_engine(context.get_x_argument(as_dictionary=True)["url"]).begin() as scratch:
        migrate(scratch)
