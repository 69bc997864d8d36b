"""What every table has in common."""

from typing import Any

from sqlmodel import Field, Session, SQLModel

# Ids are never used again, so that work in flight or an old button can't reach a newer row.
FRESH_IDS = {"sqlite_autoincrement": True}

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


class Row(SQLModel):
    __table_args__: Any = FRESH_IDS

    id: int = Field(default=None, primary_key=True)


def owner(index: bool = True, **options: Any) -> Any:
    """The `person_id` of a personal table: export, erase and link find rows by it."""
    return Field(foreign_key="person.id", ondelete="CASCADE", index=index, **options)


def derived() -> Any:
    """The `turn_id` of a row that came from a turn, and is forgotten with it."""
    return Field(default=None, foreign_key="turn.id", ondelete="CASCADE", index=True)


def keep_loaded(db: Session, *rows: object) -> None:
    """A session holds rows weakly. Held here, later jobs of the same commit needn't load them."""
    db.info.setdefault("loaded", []).extend(rows)
