"""The events lane, which takes all that a person does in order."""

from core.chat import edits, hearing
from core.commands import running
from core.delivery import conversation, inbox, outbox
from core.delivery.conversation import Turn
from core.delivery.inbox import Inbox
from core.lanes import Lane
from core.outreach.situation import note_activity
from core.people.tables import Account
from core.protocol import Blocked, Chat, Command, Edit, Event, Message, Reaction
from core.services import Services, Visit
from core.text import clip
from core.topics import preferences

RECEIPT_WAIT = 0.02
FAILED = "Something went wrong on my side with that one, and I've set it aside. Sorry!"


async def handle_next(services: Services, person_id: int) -> None:
    await services.visit(person_id, _handle_next)


async def set_aside(services: Services, person_id: int) -> None:
    def step(visit: Visit) -> None:
        for row in inbox.waiting(visit.db, person_id, Lane.EVENTS, 1):
            give_up(visit, row)
            visit.wake(Lane.EVENTS)

    await services.visit(person_id, step)


def give_up(visit: Visit, row: Inbox) -> None:
    visit.audit("set aside", f"event {row.id}")
    if isinstance(row.event, Message | Command):
        visit.say(FAILED)
    row.finish()


def enter(visit: Visit, event: Event) -> bool:
    """Points the visit at the event's account. False if that has left this person since."""
    visit.account, visit.origin = visit.db.get(Account, event.account), event.chat
    visit.handle = event.handle if isinstance(event, Command) else None
    return visit.account is not None and visit.account.person_id == visit.person.id


def hear(visit: Visit, row: Inbox, message: Message, target: Turn | None) -> None:
    if turn_id := hearing.hear(visit, message, target):
        row.lane, row.turn_id = Lane.CHAT, turn_id


def _handle_next(visit: Visit) -> None:
    person_id, lanes = visit.person.id, visit.services.lanes
    rows = inbox.waiting(visit.db, person_id, Lane.EVENTS, 2)
    if not rows:
        return
    row, event = rows[0], rows[0].event
    if enter(visit, event):
        points_back, target = _target(visit, event)
        if points_back and target is None and _receipt_is_due(visit, event.chat):
            visit.wake(Lane.SEND)
            lanes.wake_later(Lane.EVENTS, person_id, RECEIPT_WAIT)
            return
        _note_contact(visit, event)
        _handle(visit, row, event, target)
    if row.lane == Lane.EVENTS:
        row.finish()
    if len(rows) > 1:
        visit.wake(Lane.EVENTS)
    # Messages that arrived together are all heard before any is answered.
    if isinstance(event, Message) and not (rows[1:] and isinstance(rows[1].event, Message)):
        visit.wake(Lane.CHAT)


def _target(visit: Visit, event: Event) -> tuple[bool, Turn | None]:
    """Whether the event points at an earlier message, and that message's turn."""
    db, person_id, chat = visit.db, visit.person.id, event.chat
    if chat.direct and isinstance(event, Reaction):
        return True, conversation.hers_by_id(db, person_id, chat, event.message_id)
    if chat.direct and isinstance(event, Message) and event.reply_to:
        return True, conversation.replied_to(db, person_id, chat, event.reply_to)
    return False, None


def _receipt_is_due(visit: Visit, chat: Chat) -> bool:
    """Whether the chat may show a message of hers that is about to enter the history."""
    return chat.platform in visit.services.platforms and any(
        (row.in_flight or row.unknowns) and not row.not_before and row.chat.key == chat.key
        for row in outbox.queued(visit.db, visit.person.id)
    )


def _note_contact(visit: Visit, event: Event) -> None:
    person = visit.person
    if isinstance(event, Blocked):
        person.blocked |= event.account == person.home
        return
    visit.pace_before = person.pace
    note_activity(visit, event.chat.direct)
    if event.chat.direct:
        person.home, person.locale = event.account, event.sender.locale or person.locale
        if visit.account and not visit.account.joined:
            person.name = clip(event.sender.name, 60) or person.name
    if person.blocked and (event.chat.direct or visit.handle):
        person.blocked = False
        outbox.release(visit.db, person.id)
        visit.wake(Lane.SEND)


def _handle(visit: Visit, row: Inbox, event: Event, target: Turn | None) -> None:
    assert visit.account is not None
    match event:
        case Reaction() if target:
            preferences.record_reaction(
                visit.db,
                visit.person.id,
                target.id,
                target.topics,
                event.added,
                event.removed,
                visit.now,
            )
        case Edit():
            edits.hear(visit, event)
        case Command() | Message():
            if event.chat.direct or visit.handle:
                visit.awaited = visit.account.take_awaited(visit.now)
            action = running.action_of(visit, event)
            if action is None and isinstance(event, Message):
                hear(visit, row, event, target)
            elif action and running.run(visit, action):
                row.lane = Lane.ERRAND
                visit.services.lanes.wake(Lane.ERRAND, row.id)
