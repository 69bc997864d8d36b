"""The errand lane: a command that needs the network, run apart so that it holds nothing up."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from sqlmodel import Session

from core.commands import running
from core.commands.place import NotACity
from core.delivery.inbox import Inbox
from core.intake import events
from core.lanes import Lane, outlast
from core.protocol import Command, Message
from core.services import Errand, Services, Step, Visit
from core.text import Problem

T = TypeVar("T")


async def run(services: Services, row_id: int) -> None:
    errand = await _with_row(services, row_id, _begin)
    if errand is None:
        return
    try:
        conclude = await errand()
    except NotACity:
        await _with_row(services, row_id, _back_to_conversation)
        return
    except Problem as problem:
        conclude = partial(Visit.say, text=str(problem))
    await outlast(partial(_with_row, services, row_id, partial(_finish, conclude)))


async def set_aside(services: Services, row_id: int) -> None:
    await _with_row(services, row_id, events.give_up)


async def _with_row(services: Services, row_id: int, step: Callable[[Visit, Inbox], T]) -> T | None:
    def work(db: Session) -> T | None:
        row = db.get(Inbox, row_id)
        visit = services.open(db, row.person_id) if row and row.person_id else None
        if row is None or visit is None or row.lane != Lane.ERRAND:
            return None
        if not events.enter(visit, row.event):
            row.finish()
            return None
        return step(visit, row)

    return await services.store.run(work)


def _begin(visit: Visit, row: Inbox) -> Errand | None:
    """Runs the command again, for its errand: that way the row alone can bring it back."""
    event = row.event
    assert isinstance(event, Command | Message)
    visit.awaited = "place"  # the only wait that leads here
    action = running.action_of(visit, event)
    errand = running.run(visit, action) if action else None
    if errand is None:
        row.finish()
    return errand


def _finish(conclude: Step, visit: Visit, row: Inbox) -> None:
    def action(visit: Visit) -> None:
        conclude(visit)

    row.finish()
    running.run(visit, action)


def _back_to_conversation(visit: Visit, row: Inbox) -> None:
    event = row.event
    assert isinstance(event, Message)
    events.hear(visit, row, event, None)
    if row.lane == Lane.ERRAND:
        row.finish()
    visit.wake(Lane.CHAT)
