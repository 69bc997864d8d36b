"""Things to bring up at a set time."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from sqlalchemy import Index
from sqlmodel import AutoString, Field

from core.limits import REMINDERS_PER_PERSON
from core.memory.overlap import alike, share_in
from core.protocol import Button, Kind
from core.services import Visit
from core.store.rows import FRESH_IDS, Row, derived, owner
from core.text import clip

FOLLOW_UP_LAPSES = timedelta(days=5)
FOLLOW_UPS_WAITING = 10
FURTHEST = timedelta(days=3660)


class Reminder(Row, table=True):
    """A reminder goes out on time, whatever the gate says. A follow-up waits for the gate."""

    __table_args__ = (Index(None, "kind", "due_at"), FRESH_IDS)

    person_id: int = owner()
    kind: Kind = Field(sa_type=AutoString)
    text: str
    due_at: datetime
    turn_id: int | None = derived()


def waiting(visit: Visit, kind: Kind) -> Sequence[Reminder]:
    """Soonest first."""
    return sorted(visit.rows(Reminder, kind=kind), key=lambda row: row.due_at)


def remind(
    visit: Visit, text: str, at: datetime | None, turn_id: int, replaces: int | None = None
) -> None:
    """Sets or moves a reminder and confirms the time as understood, or asks for a better one."""
    text, existing = clip(text, 300), waiting(visit, Kind.REMINDER)
    old = next((row for row in existing if row.id == replaces and share_in(row.text, text)), None)
    if at is None or at > visit.now + FURTHEST:
        visit.say(f"When should I remind you: “{text}”? Give me a day and a time.")
    elif at <= visit.now:
        visit.say(f"I read that as {visit.when(at)}, which has passed. When should I remind you?")
    elif len(existing) >= REMINDERS_PER_PERSON and not old:
        visit.say(f"I can hold {REMINDERS_PER_PERSON} reminders at most. /reminders cancels some.")
    elif not any(other.due_at == at and alike(other.text, text) for other in existing):
        row = _add(visit, Kind.REMINDER, text, at, turn_id)
        if old:
            visit.db.delete(old)
        how = f"moved from {visit.when(old.due_at)} to" if old else "set for"
        undo = Button("Cancel it", f"reminders cancel {row.id}")
        visit.say(f"Reminder {how} {visit.when(at)}: {text}", [[undo]])


def cancel(visit: Visit, row: Reminder) -> None:
    visit.db.delete(row)
    visit.say(f"Cancelled, for {visit.when(row.due_at)}: {row.text}")


def follow_up(visit: Visit, text: str, day: date, turn_id: int) -> None:
    """Plans to ask `text` after `day`."""
    today, existing = visit.now.astimezone(visit.person.zone).date(), waiting(visit, Kind.FOLLOW_UP)
    if not today <= day <= today + timedelta(days=366) or len(existing) >= FOLLOW_UPS_WAITING:
        return
    for other in existing:
        if alike(other.text, text):  # the same event, perhaps moved
            visit.db.delete(other)
    morning_after = datetime.combine(day + timedelta(days=1), time(9), visit.person.zone)
    _add(visit, Kind.FOLLOW_UP, clip(text, 300), morning_after, turn_id)


def next_follow_up(visit: Visit) -> Reminder | None:
    """The soonest one that is still worth asking."""
    rows = waiting(visit, Kind.FOLLOW_UP)
    return next((row for row in rows if visit.now < row.due_at + FOLLOW_UP_LAPSES), None)


def send_due(visit: Visit) -> None:
    for row in waiting(visit, Kind.REMINDER):
        if row.due_at <= visit.now:
            visit.say(f"Reminder: {row.text}", kind=Kind.REMINDER, due_at=row.due_at)
            visit.db.delete(row)


def _add(visit: Visit, kind: Kind, text: str, at: datetime, turn_id: int) -> Reminder:
    row = Reminder(person_id=visit.person.id, kind=kind, text=text, due_at=at, turn_id=turn_id)
    visit.db.add(row)
    visit.db.flush()
    return row
