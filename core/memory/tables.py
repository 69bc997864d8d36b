"""The index of a person's turns. It holds hashes, never words, and can be rebuilt at any time."""

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from core.store.rows import owner

_INDEX = {"info": {"export": False}, "sqlite_with_rowid": False}


class Posting(SQLModel, table=True):
    """Where one term occurs in one block of a person's turns."""

    __table_args__ = _INDEX

    person_id: int = owner(primary_key=True, index=False)
    key: int = Field(primary_key=True, sa_type=BigInteger)
    block: int = Field(primary_key=True)
    numbers: bytes


class Sealed(SQLModel, table=True):
    """A turn that is in the index, and under which keys, so that it can be taken out again."""

    __table_args__ = _INDEX

    person_id: int = owner(primary_key=True, index=False)
    turn: int = Field(primary_key=True)  # no foreign key: it is needed just after its turn goes
    place: int  # how many of this person's turns were sealed before it
    keys: bytes
