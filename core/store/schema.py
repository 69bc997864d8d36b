"""The schema's revision, and migrating to this release's."""

from importlib.resources import files

from sqlalchemy import Connection, inspect, text

from core.text import Problem

SCRIPTS = "migrations:."
# Read from the file names, such as 0001_first.py, which spares most starts importing Alembic.
REVISIONS = sorted(
    script.name.partition("_")[0]
    for script in files("migrations").joinpath("versions").iterdir()
    if script.name[0].isdigit()
)
HEAD = REVISIONS[-1]


def revision(connection: Connection) -> str | None:
    """None for an empty database. Raises `Problem` for one from a later release."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found not in REVISIONS:
        raise Problem(
            f"The database has schema {found}, from a newer Kayley; this one knows up to {HEAD}. "
            "Upgrade Kayley, or restore a backup."
        )
    return found


def upgrade(connection: Connection) -> None:
    """Applies what is missing, all or nothing."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", SCRIPTS)
    if connection.dialect.name == "sqlite":
        # Rebuilding a table must not set off its cascades, and the driver begins nothing for DDL.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        connection.exec_driver_sql("BEGIN")
    command.upgrade(config, "head")
    connection.commit()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA foreign_keys=ON")
