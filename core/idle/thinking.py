"""Which one thing she does in an idle spell, and when."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import bindparam
from sqlmodel import AutoString, Field, col, select

from core.curiosity import questions, writing
from core.curiosity.questions import Status
from core.idle import browse, notes, research, storyline
from core.idle.notes import NoteKind
from core.llm.errors import ModelError
from core.memory.portrait import Portrait
from core.people import trust
from core.services import Errand, Step, Visit
from core.store.rows import Row, owner
from core.text import Problem

log = logging.getLogger(__name__)

HOURS_AWAY = timedelta(hours=3)  # after which she may do the other things too
UNUSED_RESULTS = 3


class Action(StrEnum):
    QUESTION = "question"
    BROWSE = "browse"
    RESEARCH = "research"  # takes turns with browsing, under the same cap
    STORYLINE = "storyline"


class Thought(Row, table=True):
    """An action that was begun. It counts even if it fails, so that a failure can't spin."""

    person_id: int = owner()
    action: Action = Field(sa_type=AutoString)
    at: datetime


_LATEST = (
    select(Thought)
    .where(Thought.person_id == bindparam("person_id"))
    .order_by(col(Thought.id).desc())
    .limit(20)
)


@dataclass(frozen=True)
class Spell:
    """A silence that began at `since`, and her latest thoughts, newest first."""

    since: datetime
    thoughts: Sequence[Thought]

    @classmethod
    def of(cls, visit: Visit, since: datetime) -> "Spell":
        return cls(since, visit.db.exec(_LATEST, params={"person_id": visit.person.id}).all())

    @property
    def next_at(self) -> datetime:
        """When she may do something in this spell."""
        begun = any(thought.at >= self.since for thought in self.thoughts)
        return self.since + HOURS_AWAY if begun else self.since

    def times(self, *actions: Action) -> list[datetime]:
        return [thought.at for thought in self.thoughts if thought.action in actions]


def think(visit: Visit, spell: Spell) -> Errand | None:
    """Begins the action whose turn it is, if any is allowed now."""
    action = _choose(visit, spell) if visit.now >= spell.next_at else None
    if action is None:
        return None
    portrait = Portrait.of(visit)
    if action == Action.QUESTION:
        errand = _question(visit, portrait)
    elif action == Action.STORYLINE:
        errand = storyline.prepare(visit, portrait)
    elif subject := _subject_to_research(visit, spell, portrait):
        action, errand = Action.RESEARCH, research.prepare(visit, portrait, subject)
    else:
        errand = browse.prepare(visit, portrait)
    visit.db.add(Thought(person_id=visit.person.id, action=action, at=visit.now))
    return _logged(action, errand)


def _choose(visit: Visit, spell: Spell) -> Action | None:
    person, model = visit.person, visit.services.model
    today = visit.now.astimezone(person.zone).date()
    if model.down_until:
        return None

    def within(cap: int, *actions: Action) -> bool:
        times = spell.times(*actions)
        done_today = sum(at.astimezone(person.zone).date() == today for at in times)
        return done_today < cap and not any(at >= spell.since for at in times)

    def unused(*kinds: NoteKind) -> int:
        return sum(note.kind in kinds for note in notes.waiting(visit))

    if (
        model.configured
        and within(person.curiosity, Action.QUESTION)
        and len(questions.having(visit, Status.QUEUED)) < UNUSED_RESULTS
    ):
        return Action.QUESTION
    if (
        within(1, Action.STORYLINE)
        and unused(NoteKind.UPDATE) < UNUSED_RESULTS
        and storyline.is_due(visit)
    ):
        return Action.STORYLINE
    if (
        within(1, Action.BROWSE, Action.RESEARCH)
        and unused(NoteKind.FIND, NoteKind.RESEARCH) < UNUSED_RESULTS
    ):
        return Action.BROWSE
    return None


def _subject_to_research(visit: Visit, spell: Spell, portrait: Portrait) -> research.Subject | None:
    wanted, reach = trust.wanted(visit.person), trust.reach(visit.person, visit.config.autonomy)
    if reach < wanted:
        detail = f"research is {visit.person.research}, but trust reaches only {reach.name.lower()}"
        visit.audit("trust", detail)
    outings = [t.action for t in spell.thoughts if t.action in (Action.BROWSE, Action.RESEARCH)]
    if not reach or not visit.services.model.configured or outings[:1] == [Action.RESEARCH]:
        return None
    return research.choose_subject(visit, portrait)


def _question(visit: Visit, portrait: Portrait) -> Errand:
    services, before = visit.services, writing.earlier(visit)

    async def errand() -> Step:
        draft = await writing.write(services, portrait, before)
        return lambda visit: writing.queue(visit, draft)

    return errand


def _logged(action: Action, errand: Errand) -> Errand:
    def report(visit: Visit, outcome: str) -> None:
        log.info("[IdleThinking] person %d, %s: %s", visit.person.id, action, outcome)
        visit.audit(f"idle {action}", outcome)

    async def logged() -> Step:
        try:
            step = await errand()
        except (ModelError, Problem) as error:
            outcome = f"nothing kept ({type(error).__name__})"
            return lambda visit: report(visit, outcome)

        def finish(visit: Visit) -> None:
            step(visit)
            report(visit, "done")

        return finish

    return logged
