"""Forgetting an exchange, and everything that came of it."""

import zlib
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import col, delete, select

from core.curiosity import answers
from core.curiosity.questions import Question
from core.delivery.conversation import Turn
from core.delivery.inbox import Inbox
from core.delivery.outbox import Outbox
from core.idle.notes import Note
from core.idle.storyline import Storyline
from core.lanes import Lane
from core.memory import index
from core.memory.facts import Fact
from core.memory.overlap import share_in
from core.memory.words import terms
from core.privacy.telltale import Telltale
from core.protocol import Button, Kind
from core.reminders.reminders import Reminder
from core.services import Visit
from core.text import Problem, clip, counted, listed

MOST_AT_ONCE = 200
BURST_GAP = timedelta(minutes=2)
NOTHING = "I have nothing like that to forget."


def last_exchange(visit: Visit, before: int | None = None) -> list[int]:
    """The ids of the last thing that they said, however many quick messages it took."""
    earlier = select(Turn).where(Turn.person_id == visit.person.id, Turn.id < (before or 2**31 - 1))
    burst: list[Turn] = []
    for turn in visit.db.exec(earlier.order_by(col(Turn.id).desc()).limit(MOST_AT_ONCE)):
        if burst and (turn.hers or burst[-1].at - turn.at > BURST_GAP):
            break
        if not turn.hers:
            burst.append(turn)
    return [turn.id for turn in burst]


def exchange_of(visit: Visit, pointed_at: Turn | None) -> list[int]:
    """What "that" means: the turn that they natively replied to, or else their last words."""
    if pointed_at and pointed_at.hers and pointed_at.kind == Kind.REPLY:
        return [*last_exchange(visit, before=pointed_at.id), pointed_at.id]
    return [pointed_at.id] if pointed_at else last_exchange(visit)


def mentioning(visit: Visit, words: str) -> list[int]:
    """The ids of the turns that have all of `words`."""
    found = index.mentions(visit.db, visit.person.id, sorted(set(terms(words))))
    wanted = [set(found.get(term, ())) for term in terms(words)]
    return sorted(set.intersection(*wanted))[-MOST_AT_ONCE:] if wanted else []


def offer(visit: Visit, turn_ids: Sequence[int]) -> None:
    """Shows what would go, and waits for a yes: she is guessing at what they meant."""
    turns = _turns(visit, turn_ids)
    if not turns:
        visit.say(NOTHING)
        return
    shown = [f"• {clip(turn.text, 100)}" for turn in turns[:5]]
    ids = " ".join(str(turn.id) for turn in turns)
    visit.expect(f"forget {ids}")
    count = counted(len(_with_echoes(visit, turns)[0]), "message")
    question = f"Shall I forget this, and all that came of it? With my own, that is {count}."
    choices = [Button("Forget it", f"memory confirm {_seal(ids)}"), Button("Keep it", "cancel")]
    visit.say("\n".join([question, *shown]), [choices])


def confirm(visit: Visit, seal: str) -> None:
    """Takes a yes, but only to the offer that still stands."""
    awaited, _, ids = visit.awaited.partition(" ")
    if awaited != "forget" or seal != _seal(ids):
        raise Problem("That offer has lapsed, so I've forgotten nothing. Ask me again.")
    forget(visit, [int(turn_id) for turn_id in ids.split()])


def forget(visit: Visit, turn_ids: Sequence[int]) -> None:
    """Deletes the turns, her answers to them and what was derived from them, and says what went."""
    turns = _turns(visit, turn_ids)
    if not turns:
        visit.say(NOTHING)
        return
    turns, telltale = _with_echoes(visit, turns)
    went = {"message": len(turns)} | _forget_derived(visit, turns, telltale)
    _delete_turns(visit, turns, telltale)
    interrupt(visit)
    summary = listed([counted(number, noun) for noun, number in went.items() if number])
    visit.audit("forgot", summary)
    visit.say(f"Forgotten: {summary}. Your own copy of our chat is yours to delete.")


def interrupt(visit: Visit) -> None:
    """Voids whatever is being written from what she knew a moment ago."""
    visit.person.epoch += 1
    visit.services.lanes.cancel(Lane.CHAT, visit.person.id)
    visit.wake(Lane.CHAT)


def _seal(ids: str) -> str:
    return f"{zlib.crc32(ids.encode()):x}"


def _turns(visit: Visit, ids: Sequence[int]) -> list[Turn]:
    return list(visit.rows(Turn, id=tuple(ids)))


def _answers_to(visit: Visit, turns: Sequence[Turn]) -> list[Turn]:
    theirs = select(Turn).where(Turn.person_id == visit.person.id, Turn.hers)
    following = [
        visit.db.exec(theirs.where(Turn.id > turn.id).order_by(col(Turn.id)).limit(1)).first()
        for turn in turns
        if not turn.hers
    ]
    return [turn for turn in following if turn and turn.kind == Kind.REPLY]


def _with_echoes(visit: Visit, turns: Sequence[Turn]) -> tuple[list[Turn], Telltale]:
    """The turns, her answers to them, and her later turns that give them away."""
    exchange = [*turns, *_answers_to(visit, turns)]
    telltale = Telltale.of(visit, exchange)
    echoes = [
        turn
        for turn in _turns(visit, telltale.repeated_in)
        if turn.kind != Kind.QUESTION and telltale.found_in(turn.text)
    ]
    return list({turn.id: turn for turn in (*exchange, *echoes)}.values()), telltale


def _forget_derived(visit: Visit, turns: Sequence[Turn], telltale: Telltale) -> dict[str, int]:
    db, ids, tells = visit.db, {turn.id for turn in turns}, telltale.found_in
    since = min(turn.at for turn in turns)
    known = visit.rows(Fact)
    lost = {f.id for f in known if f.turn_id in ids or (f.at >= since and tells(f.text))}
    lost -= {f.id for f in known if f.question_id and f.turn_id not in ids}
    db.exec(delete(Fact).where(col(Fact.id).in_(lost)))
    for turn in turns:
        question = None if turn.hers else visit.row(Question, turn.question_id)
        if question and question.answer:
            lines = question.answer.replace(turn.text, "").splitlines()
            kept = [line for line in lines if share_in(line, turn.text) < 1]  # a transcript's too
            answers.rewrite(visit, question, "\n".join(kept))

    seeded = [
        q
        for q in visit.rows(Question)
        if not q.from_bank and q.created_at >= since and (lost & set(q.seeds) or tells(q.text))
    ]
    noted = [
        n for n in visit.rows(Note) if n.created_at >= since and tells(n.text, n.title, n.topic)
    ]
    planned = [row for row in visit.rows(Reminder) if row.turn_id in ids or tells(row.text)]
    for row in (*seeded, *noted, *planned):
        db.delete(row)
    db.flush()
    for arc in visit.rows(Storyline):
        if arc.advice_turn_id in ids:
            arc.advice = None
        if any(n.storyline_id == arc.id for n in noted) and tells(arc.title):
            db.delete(arc)
    _forget_asking(visit, [question.id for question in seeded])
    return {
        "fact": len(lost),
        "question": len(seeded),
        "note": len(noted),
        "reminder": len(planned),
    }


def _forget_asking(visit: Visit, question_ids: Sequence[int]) -> None:
    asking = select(Turn.id).where(Turn.hers, col(Turn.question_id).in_(question_ids))
    if turns := _turns(visit, visit.db.exec(asking).all()):
        _delete_turns(visit, turns, Telltale())


def _delete_turns(visit: Visit, turns: Sequence[Turn], telltale: Telltale) -> None:
    db, person_id, ids = visit.db, visit.person.id, {turn.id for turn in turns}
    for row in visit.rows(Inbox):
        if row.turn_id in ids and row.event.chat.direct:
            row.finish()
    unsent = select(Outbox).where(Outbox.person_id == person_id, Outbox.kind != Kind.REMINDER)
    for message in db.exec(unsent).all():
        if message.turn_id in ids or telltale.found_in(message.text):
            db.delete(message)
    later = select(Turn).where(Turn.person_id == person_id, Turn.id > min(ids))
    quoting = db.exec(later.where(col(Turn.quote).is_not(None))).all()
    gone = [set(terms(turn.text)) for turn in turns]
    for turn in quoting:
        quoted = set(terms(turn.quote or ""))
        if any(len(quoted & words) > 0.8 * len(quoted) for words in gone):
            turn.quote = None
    db.exec(
        delete(Turn).where(col(Turn.id).in_(ids)).execution_options(synchronize_session="fetch")
    )
    index.reindex(db, person_id, sorted(ids))
