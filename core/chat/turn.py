"""The chat lane: one model call answers all of a person's waiting messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from core.chat import care, changes, context, edits, group, hearing, prompt
from core.chat.answer import MediaAnswer, Reply, TurnAnswer
from core.chat.progress import Progress
from core.days import Days
from core.delivery import inbox
from core.delivery.conversation import Turn
from core.delivery.groups import GroupTurn
from core.delivery.inbox import Inbox
from core.lanes import Lane, outlast
from core.limits import ATTACHMENT_BYTES, MESSAGE_CHARS
from core.llm.errors import BadAnswer, BudgetSpent, Unavailable
from core.llm.prompt import Media
from core.protocol import LOCAL, Attachment, Chat, Kind, Message
from core.services import Errand, Services, Step, Visit
from core.text import Problem, clip

MOST_MESSAGES = 100  # in one answer
MOST_MEDIA = 4
PATIENCE = 6  # below this many messages, she starts again when another arrives as she thinks
BLIP = timedelta(seconds=5)  # an outage this short isn't worth a word
LATE = timedelta(hours=1)
SORRY = "I couldn't put an answer together for that. It isn't lost: try me again?"


@dataclass(frozen=True)
class Batch:
    """The messages at the head of the lane that one answer serves."""

    rows: Sequence[Inbox]
    messages: Sequence[Message]
    behind: Sequence[Inbox]

    @classmethod
    def of(cls, visit: Visit) -> "Batch":
        waiting = inbox.waiting(visit.db, visit.person.id, Lane.CHAT, MOST_MESSAGES + 1)
        messages: list[Message] = []
        for row in waiting[:MOST_MESSAGES]:
            message = row.event
            assert isinstance(message, Message)
            if messages and not _belong_together([*messages, message]):
                break
            messages.append(message)
        return cls(waiting[: len(messages)], messages, waiting[len(messages) :])

    @property
    def chat(self) -> Chat:
        return self.messages[-1].chat

    @property
    def turn_ids(self) -> list[int]:
        return [row.turn_id for row in self.rows if row.turn_id]

    def finish(self, visit: Visit) -> None:
        for row in self.rows:
            row.finish()
        if self.behind:
            visit.wake(Lane.CHAT)


def _belong_together(messages: Sequence[Message]) -> bool:
    media = [message for message in messages if message.attachments]
    return (
        all(message.chat.direct for message in messages)
        and sum(len(message.text) + 40 for message in messages) <= MESSAGE_CHARS
        and len(media) <= MOST_MEDIA
    )


async def answer_waiting(services: Services, person_id: int) -> None:
    await services.lanes.finished(Lane.SEND, person_id)  # her last words belong in the prompt
    if errand := await services.visit(person_id, _begin):
        await outlast(partial(services.visit, person_id, await errand()))


async def set_aside(services: Services, person_id: int) -> None:
    await services.visit(person_id, lambda visit: _apologise(visit, Batch.of(visit)))


def _begin(visit: Visit) -> Errand | None:
    batch, epoch = Batch.of(visit), visit.person.epoch
    if not batch.rows or _must_wait(visit, batch):
        return None
    if not visit.services.model.configured:  # it was, when these came
        visit.say(hearing.NO_MODEL, chat=batch.chat)
        batch.finish(visit)
        return None
    think = _direct(visit, batch) if batch.chat.direct else _in_group(visit, batch)

    async def errand() -> Step:
        try:
            conclude = await think()
        except Unavailable as outage:
            return _waiting_out(outage)
        except BadAnswer:
            conclude = None

        def step(visit: Visit) -> None:
            now = Batch.of(visit)
            grown = len(batch.rows) < len(now.rows)
            if visit.person.epoch != epoch or (grown and len(batch.rows) < PATIENCE):
                visit.wake(Lane.CHAT)
                return
            rows, count = [*now.rows, *now.behind], len(batch.rows)
            served = Batch(rows[:count], batch.messages, rows[count:])
            if conclude is None:
                _apologise(visit, served)
                return
            conclude(visit)
            served.finish(visit)

        return step

    return errand


def _direct(visit: Visit, batch: Batch) -> Errand:
    services, known = visit.services, context.read(visit, batch.turn_ids)
    attached = [
        (turn_id, message.chat, attachment)
        for turn_id, message in zip(batch.turn_ids, batch.messages, strict=True)
        for attachment in message.attachments
        if attachment.kind != "other" and not hearing.refusal(visit, attachment)
    ][:MOST_MEDIA]

    async def think() -> Step:
        with Progress(services.platforms.get(batch.chat.platform), batch.chat) as progress:
            media, problems = await _download(services, [each[1:] for each in attached])
            answer = await services.model.ask(
                prompt.build(known, services.persona.text, media),
                MediaAnswer if media else TurnAnswer,
                known.payer,
                conversation=True,
                on_text=progress.update,
            )
        if not answer.reply.strip():
            raise BadAnswer("the reply is empty")

        def conclude(visit: Visit) -> None:
            for problem in problems:
                visit.say(problem, chat=batch.chat)
            seen = _note_media(visit, attached[-1][0], answer) if attached else ""
            changes.apply(visit, batch.chat, known, answer, f"{known.text} {seen}".strip())
            care.add_notices(visit)

        return conclude

    return think


async def _download(
    services: Services, attached: Sequence[tuple[Chat, Attachment]]
) -> tuple[list[Media], list[str]]:
    media, problems = [], []
    for chat, attachment in attached:
        try:
            content = await services.download(chat, attachment, ATTACHMENT_BYTES)
            media.append(Media(attachment.mime, content))
        except Problem as problem:
            problems.append(str(problem))
    return media, problems


def _note_media(visit: Visit, turn_id: int, answer: TurnAnswer) -> str:
    """Keeps what the model saw or heard as part of the turn, so that it can be recalled."""
    seen = clip(answer.seen, MESSAGE_CHARS) if isinstance(answer, MediaAnswer) else ""
    if seen and (turn := visit.db.get(Turn, turn_id)):
        edits.correct(visit, turn, turn.text.replace("]", f": {seen}]", 1))
    return seen


def _in_group(visit: Visit, batch: Batch) -> Errand:
    services, payer, message = visit.services, visit.payer, batch.messages[0]
    asked = group.prompt(visit, message, visit.db.get_one(GroupTurn, batch.turn_ids[0]))

    async def think() -> Step:
        with Progress(services.platforms.get(batch.chat.platform), batch.chat):
            reply = (await services.model.ask(asked, Reply, payer, conversation=True)).reply
        if not reply.strip():
            raise BadAnswer("the reply is empty")
        return lambda visit: visit.say(
            reply, chat=message.chat, kind=Kind.REPLY, reply_to=message.message_id
        )

    return think


def _apologise(visit: Visit, batch: Batch) -> None:
    if batch.rows:
        visit.say(SORRY, chat=batch.chat)
        batch.finish(visit)


def _waiting_out(outage: Unavailable) -> Step:
    def step(visit: Visit) -> None:
        batch = Batch.of(visit)
        if not batch.rows:
            return
        _put_off(visit, outage.retry_at)
        spent = isinstance(outage, BudgetSpent)
        blip = outage.retry_at - batch.rows[0].received_at < BLIP and batch.chat.platform != LOCAL
        told = visit.person.told_at("outage")
        if (spent or not blip) and not (told and told >= batch.rows[0].received_at):
            visit.person.note_told("outage", visit.now)
            if not spent:
                cause = "I can't reach my language model just now"
            elif batch.chat.direct:
                cause = f"My model calls are used up until {visit.when(outage.retry_at)}"
            else:
                cause = "My model calls are used up for today"
            visit.say(
                f"{cause}. I'm keeping what you write, and will answer it all as soon as I can. "
                "Commands still work.",
                chat=batch.chat,
            )

    return step


def _must_wait(visit: Visit, batch: Batch) -> bool:
    """An answer that an outage has made over an hour late stays out of quiet hours."""
    newest, person = (batch.behind or batch.rows)[-1], visit.person
    if newest.not_before is None:
        return False
    until = max(newest.not_before, visit.now)
    if person.timezone and until - newest.received_at > LATE:
        until = Days(person.zone, person.quiet).defer(until)
    if until > visit.now:
        _put_off(visit, until)
    return until > visit.now


def _put_off(visit: Visit, until: datetime) -> None:
    inbox.put_off(visit.db, visit.person.id, until)
    visit.wake_at(Lane.CHAT, until)
