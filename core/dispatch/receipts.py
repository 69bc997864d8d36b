"""What is recorded once a send has an outcome."""

import logging
from datetime import timedelta

from sqlmodel import Session, col, delete

from core.curiosity import questions
from core.delivery import seen
from core.delivery.conversation import Turn
from core.delivery.groups import GroupTurn
from core.delivery.outbox import Outbox, Sent
from core.idle import notes
from core.lanes import Lane
from core.outreach.situation import changing_pace
from core.protocol import Kind, Refused, Rejected, UnknownOutcome, Unreachable
from core.reminders.reminders import Reminder
from core.services import Services, Visit
from core.topics import preferences

log = logging.getLogger(__name__)

Outcome = str | Refused | Rejected | UnknownOutcome  # a str is the delivered message's id

LONGEST_BACKOFF = 300
PARKED = timedelta(days=3650)  # until they write again
AFTER_REJECTION = timedelta(hours=3)


def settle(services: Services, db: Session, row: Outbox, last_part: bool, outcome: Outcome) -> None:
    """Records the outcome of one attempt at the row's next part."""
    visit = services.open(db, row.person_id) if row.person_id else None
    now = services.clock.now()
    if not isinstance(outcome, str):
        log.warning("Sending %d on %s: %r", row.id, row.platform, outcome)
    if isinstance(outcome, Refused):
        wait = outcome.retry_after or min(2**row.refusals, LONGEST_BACKOFF)
        row.refusals, row.not_before = min(row.refusals + 1, 20), now + timedelta(seconds=wait)
    elif isinstance(outcome, Rejected):
        _rejected(visit, db, row, outcome)
    elif isinstance(outcome, UnknownOutcome) and not (row.unprompted or row.unknowns):
        row.unknowns = 1  # what they are waiting for is worth one more try
    else:
        if visit:
            _went_out(visit, row, last_part, outcome if isinstance(outcome, str) else None)
        row.parts_sent, row.unknowns, row.refusals = row.parts_sent + 1, 0, 0
        if last_part:
            db.delete(row)
    row.in_flight = False


def withhold(visit: Visit, row: Outbox, why: str) -> None:
    """Drops a message. It counts for nothing, and she plans afresh."""
    visit.audit("withheld", f"{row.kind}: {why}")
    visit.db.delete(row)
    if row.unprompted:
        visit.person.wake_at = visit.now + timedelta(minutes=visit.config.pacing.idle_minutes)


def park(visit: Visit, row: Outbox) -> None:
    """A reminder for someone who has blocked her waits for their return."""
    row.not_before = visit.now + PARKED


def _rejected(visit: Visit | None, db: Session, row: Outbox, outcome: Rejected) -> None:
    if visit is None:
        db.delete(row)
        return
    closed = isinstance(outcome, Unreachable) and row.chat == visit.person.chat
    if row.kind == Kind.REMINDER and row.chat != visit.person.chat:
        row.readdress(visit.person.chat)  # they have moved to their other account since
        return
    if closed:
        visit.person.blocked = True
    elif row.unprompted:
        with changing_pace(visit.person) as pace:
            pace.postpone(visit.now + AFTER_REJECTION)
    if closed and row.kind == Kind.REMINDER:
        park(visit, row)
    else:
        withhold(visit, row, "the chat is closed" if closed else "the platform rejected it")


def _went_out(visit: Visit, row: Outbox, last_part: bool, message_id: str | None) -> None:
    """The part was delivered or, with no `message_id`, may have been."""
    db, chat = visit.db, row.chat
    if message_id is None:
        visit.audit("unknown outcome", str(row.kind))
    if row.kind != Kind.NOTICE and not row.parts_sent:
        if chat.direct:
            _enter_history(visit, row, known=message_id is not None)
        else:
            db.add(GroupTurn(person_id=visit.person.id, chat=chat.key, at=visit.now, text=row.text))
    if message_id and chat.direct:
        sent = Sent(key=chat.message_key(message_id), person_id=visit.person.id, at=visit.now)
        sent.turn_id, sent.buttons = row.turn_id, row.buttons if last_part else []
        db.add(sent)


def _enter_history(visit: Visit, row: Outbox, known: bool) -> None:
    db, person, now = visit.db, visit.person, visit.now
    turn = Turn(
        person_id=person.id,
        at=now,
        hers=True,
        text=row.text,
        kind=row.kind,
        topics=row.topics,
        question_id=row.question_id,
    )
    db.add(turn)
    db.flush()
    row.turn_id = turn.id
    seen.record(db, person.id, row.items, now)
    preferences.record_shown(db, person.id, turn.id, row.topics, now)
    if row.question_id:
        questions.mark_asked(visit, row.question_id, row.chat.key)
    if row.note_ids:
        notes.mark_shared(visit, row.note_ids)
    if row.reminder_id:
        db.exec(delete(Reminder).where(col(Reminder.id) == row.reminder_id))
    if row.unprompted:
        with changing_pace(person) as pace:
            pace.sent(Kind(row.kind), now, known)
        person.wake_at = person.wake_at or now
    elif row.question_id or row.kind == Kind.SURPRISE:
        with changing_pace(person) as pace:
            pace.prompted(Kind.QUESTION if row.question_id else Kind.SURPRISE, now)
    visit.wake(Lane.INDEX)
