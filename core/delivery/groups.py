"""What was said to her, and by her, in groups. It is kept apart from everything personal."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Field, Session, col, select

from core.protocol import Chat
from core.store.rows import Row, owner


class GroupTurn(Row, table=True):
    __tablename__ = "group_turn"

    person_id: int = owner()  # who spoke, or whom she answered
    chat: str = Field(index=True)
    at: datetime
    speaker: str | None = None  # None is her
    text: str
    message_key: str | None = Field(default=None, index=True)


def recent(db: Session, chat: Chat, limit: int) -> Sequence[GroupTurn]:
    """The newest turns of one group or thread, oldest first."""
    query = select(GroupTurn).where(GroupTurn.chat == chat.key)
    return db.exec(query.order_by(col(GroupTurn.id).desc()).limit(limit)).all()[::-1]


def correct(db: Session, person_id: int, message_key: str, text: str) -> None:
    theirs = select(GroupTurn).where(GroupTurn.person_id == person_id)
    for turn in db.exec(theirs.where(GroupTurn.message_key == message_key)):
        turn.text = text
