"""The audit trail: what she did and why. It holds ids and settings, never anyone's words."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Field, Session, col, select

from core.store.rows import Row, owner


class Audit(Row, table=True):
    person_id: int = owner()
    at: datetime = Field(index=True)
    action: str
    detail: str = ""


def record(db: Session, person_id: int, at: datetime, action: str, detail: str = "") -> None:
    db.add(Audit(person_id=person_id, at=at, action=action, detail=detail))


def latest(db: Session, person_id: int | None, limit: int) -> Sequence[Audit]:
    """The newest entries, oldest first."""
    query = select(Audit).order_by(col(Audit.id).desc()).limit(limit)
    if person_id is not None:
        query = query.where(Audit.person_id == person_id)
    return db.exec(query).all()[::-1]
