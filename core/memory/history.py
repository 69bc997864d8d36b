"""A stretch of one person's history in the index's packed form."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlmodel import Session, col

from core.delivery.conversation import Turn
from core.memory.reading import LEDGER, PAUSE, Entry, Reading, minute, read
from core.memory.tables import Posting

WIDTH = len(Entry._fields)

# The columns that a turn is indexed from.
TURNS = select(
    col(Turn.id), col(Turn.at), col(Turn.text), col(Turn.keywords), col(Turn.hers)
).where(col(Turn.person_id) == bindparam("person"))

_POSTINGS = (
    select(col(Posting.key), col(Posting.numbers))
    .where(
        col(Posting.person_id) == bindparam("person"),
        col(Posting.key).in_(bindparam("keys", expanding=True)),
    )
    .order_by(col(Posting.key), col(Posting.block))
)


def mark(place: int, asked: bool) -> int:
    """One occurrence: the turn's place, and below it a bit for "only in a question"."""
    return place << 1 | asked


class History:
    """Under each key its marks, ascending; under LEDGER, every turn's Entry, end to end."""

    def __init__(self, rows: Iterable[tuple[int, bytes]], first_place: int = 0) -> None:
        self.first_place = first_place
        self.numbers: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        for key, numbers in rows:
            self.numbers[key].frombytes(numbers)
        self.ledger = self.numbers[LEDGER]

    @classmethod
    def load(cls, db: Session, person_id: int, keys: Collection[int]) -> "History":
        """All that is sealed, as far as it concerns `keys`. One statement."""
        values = {"person": person_id, "keys": [LEDGER, *keys]}
        return cls(db.connection().execute(_POSTINGS, values).all())

    def __len__(self) -> int:
        return len(self.ledger) // WIDTH

    @property
    def last_id(self) -> int:
        return self.ledger[-WIDTH] if self.ledger else 0

    def column(self, field: str) -> memoryview:
        """One field of every Entry. Nothing can be appended while the view lives."""
        return memoryview(self.ledger)[Entry._fields.index(field) :: WIDTH]

    def append(self, turn_id: int, at: datetime, reading: Reading) -> int:
        """Adds the next turn, and returns its place."""
        place = conversation = self.first_place + len(self)
        if self.ledger:
            last = Entry(*self.ledger[-WIDTH:])
            if minute(at - PAUSE) <= last.minute:
                conversation = last.conversation
        self.ledger.extend(Entry(turn_id, minute(at), conversation, reading.length, reading.traits))
        for key, asked in reading.keys.items():
            self.numbers[key].append(mark(place, asked))
        return place

    def extend(self, turns: Iterable[tuple[int, datetime, str, str, bool]]) -> None:
        """Adds rows of TURNS."""
        for turn_id, at, text, keywords, hers in turns:
            self.append(turn_id, at, read(text, keywords, hers))
