"""The outreach lane: what she does about a person whose wake time has come."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from core.curiosity import questions, writing
from core.delivery import inbox, outbox
from core.delivery.outbox import Outbox
from core.idle import notes, thinking
from core.idle.thinking import Spell
from core.lanes import Lane, outlast
from core.memory.portrait import Portrait
from core.outreach import gate
from core.outreach.gate import Plan, Reason
from core.outreach.pace import Pace
from core.outreach.situation import changing_pace, terms_of
from core.protocol import Button, Kind
from core.reminders import reminders
from core.services import Errand, Services, Step, Visit
from core.surprise import compose
from core.surprise.materials import Material
from core.text import Problem

Writer = Callable[[Visit], Outbox | None]  # queues the message, if there is still one to send
Preparation = Callable[[], Awaitable[Writer]]

TRY_AGAIN = timedelta(hours=3)
STALE = timedelta(hours=1)  # a greeting written this long ago no longer fits
NO_THINKING = (Reason.BLOCKED, Reason.NOT_STARTED, Reason.RESTING)
LAST_WORDS = (  # someone who comes once a day may read one often
    "I'll leave it there for now. Write whenever you like, and I'll be here.",
    "I'll leave it there, and be here whenever you feel like a chat.",
    "No need to answer. I'll leave it there until I hear from you.",
    "I'll leave it there and let you get on. Say hello any time.",
)


async def consider(services: Services, person_id: int) -> None:
    if errand := await services.visit_in_turn(person_id, _decide):
        await outlast(partial(services.visit_in_turn, person_id, await errand()))


async def set_aside(services: Services, person_id: int) -> None:
    def step(visit: Visit) -> None:
        visit.person.wake_at = visit.now + TRY_AGAIN

    await services.visit(person_id, step)


def _decide(visit: Visit) -> Errand | None:
    """Begins the next thing, or sets when to look again."""
    person, now, pacing = visit.person, visit.now, visit.config.pacing
    if person.wake_at is None or now < person.wake_at:
        return None
    if person.chat.platform not in visit.services.platforms:
        person.wake_at = now + timedelta(seconds=20 * pacing.check_seconds)
        return None
    if not person.blocked and _busy(visit):
        person.wake_at = now + timedelta(seconds=pacing.check_seconds)
        return None
    next_expiry = questions.expire(visit)
    with changing_pace(person) as pace:
        plan = gate.replan_if_stale(pace, terms_of(visit), pacing, now)
    think_at = None
    if pace.heard_at and plan.reason not in NO_THINKING:
        spell = Spell.of(visit, pace.heard_at)
        if errand := thinking.think(visit, spell):
            return _while_unchanged(visit, errand)
        think_at = spell.since + thinking.HOURS_AWAY
    if plan.reason == Reason.DUE:
        return _while_unchanged(visit, _write(visit, plan, pace))
    ahead = [at for at in (plan.at, think_at, next_expiry) if at and at > now]
    person.wake_at = min(ahead, default=None)
    return None


def _busy(visit: Visit) -> bool:
    db, person_id = visit.db, visit.person.id
    unsent = any(row.platform in visit.services.platforms for row in outbox.queued(db, person_id))
    return unsent or inbox.in_hand(db, person_id)


def _while_unchanged(visit: Visit, errand: Errand) -> Errand:
    """Drops the errand's result if it is stale or something was forgotten, and looks again."""
    epoch, began = visit.person.epoch, visit.now

    async def guarded() -> Step:
        conclude = await errand()

        def step(visit: Visit) -> None:
            if visit.person.epoch == epoch and visit.now - began < STALE:
                conclude(visit)
            visit.wake(Lane.OUTREACH)

        return step

    return guarded


def _write(visit: Visit, plan: Plan, pace: Pace) -> Errand:
    writers = {Kind.QUESTION: _question, Kind.SURPRISE: _surprise, Kind.FOLLOW_UP: _follow_up}
    prepare = writers[plan.kind or Kind.SURPRISE](visit)

    async def errand() -> Step:
        write = await prepare()

        def step(visit: Visit) -> None:
            if (message := write(visit)) is None:
                return
            message.unprompted, message.active_at = True, pace.active_at
            visit.person.wake_at = None  # until its fate is known
            if plan.last:
                message.text += f"\n\n{LAST_WORDS[visit.person.conversations % len(LAST_WORDS)]}"
                keep_writing = Button("Keep writing", "frequency daily")
                message.buttons = [*message.buttons, *outbox.stored([[keep_writing]])]

        return step

    return errand


def _question(visit: Visit) -> Preparation:
    services, portrait, before = visit.services, Portrait.of(visit), writing.earlier(visit)
    # The bank serves for free, but only in English.
    needs_model = not portrait.reads_english and not questions.freshest_queued(visit)

    async def prepare() -> Writer:
        draft = await writing.try_writing(services, portrait, before) if needs_model else None

        def write(visit: Visit) -> Outbox | None:
            if not questions.has_room(visit):
                return None
            if question := writing.next_question(visit, draft):
                return questions.send(visit, question)
            visit.person.note_told("out of questions", visit.now)
            return None

        return write

    return prepare


def _surprise(visit: Visit) -> Preparation:
    model, brief, note = visit.services.model, compose.brief(visit), notes.ripe(visit)
    aside = Material(compose.ASIDE, note.text, link=note.link) if note else None

    def put_off(visit: Visit) -> None:
        visit.audit("withheld", "surprise: no topic had anything to say")
        with changing_pace(visit.person) as pace:
            pace.prompted(Kind.SURPRISE, visit.now)  # it has had its turn
            pace.postpone(visit.now + TRY_AGAIN)

    async def prepare() -> Writer:
        try:
            surprise = await compose.compose(model, brief, aside=aside)
        except Problem:
            return put_off

        def write(visit: Visit) -> Outbox:
            message = compose.send(visit, surprise)
            message.note_ids = [note.id] if note else []
            return message

        return write

    return prepare


def _follow_up(_: Visit) -> Preparation:
    def write(visit: Visit) -> Outbox | None:
        row = reminders.next_follow_up(visit)
        return visit.say(row.text, kind=Kind.FOLLOW_UP, reminder_id=row.id) if row else None

    async def prepare() -> Writer:
        return write

    return prepare
