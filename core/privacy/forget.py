"""Forgetting an exchange, and everything that came of it."""

from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import col, delete, select

from core.curiosity import answers
from core.curiosity.questions import Question
from core.delivery import conversation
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
from core.protocol import Button, Kind
from core.reminders.reminders import Reminder
from core.services import Visit
from core.text import clip, counted, listed

MOST_AT_ONCE = 200
NOTHING = "I have nothing like that to forget."


def last_exchange(visit: Visit, before: int | None = None) -> list[int]:
    """The ids of the last thing that they said, however many quick messages it took."""
    ids: list[int] = []
    spoken_at = None
    for said in reversed(conversation.recent(visit.db, visit.person.id, 50)):
        if before and said.id >= before:
            continue
        if spoken_at and (said.hers or spoken_at - said.at > timedelta(minutes=2)):
            break
        if not said.hers:
            ids.append(said.id)
            spoken_at = said.at
    return ids


def exchange_of(visit: Visit, pointed_at: Turn | None) -> list[int]:
    """What "that" means: the turn that they natively replied to, or else their last words."""
    if pointed_at and pointed_at.hers and pointed_at.kind == Kind.REPLY:
        before = select(Turn.id).where(Turn.person_id == visit.person.id, ~col(Turn.hers))
        query = before.where(Turn.id < pointed_at.id).order_by(col(Turn.id).desc()).limit(1)
        return [*visit.db.exec(query), pointed_at.id]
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
    question = f"Shall I forget {counted(len(turns), 'message')}, and all that came of it?"
    choices = [Button("Forget it", "memory confirm"), Button("Keep it", "cancel")]
    visit.say("\n".join([question, *shown]), [choices])


def forget(visit: Visit, turn_ids: Sequence[int]) -> None:
    """Deletes the turns, her answers to them and what was derived from them, and says what went."""
    turns = _turns(visit, turn_ids)
    if not turns:
        visit.say(NOTHING)
        return
    turns += _answers_to(visit, turns)
    telltale, echoes = _telltale_words(visit, turns)
    turns += [turn for turn in _turns(visit, echoes) if turn.hers and turn.kind != Kind.QUESTION]
    turns = list({turn.id: turn for turn in turns}.values())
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


def _telltale_words(visit: Visit, turns: Sequence[Turn]) -> tuple[set[str], list[int]]:
    """The words that only these turns told her, and her later turns that repeat one."""
    ids = {turn.id for turn in turns}
    asked = [turn for turn in turns if not turn.hers] or turns
    words = {term for turn in asked for term in terms(turn.text)}
    elsewhere = {
        term: [other for other in found if other not in ids]
        for term, found in index.mentions(visit.db, visit.person.id, sorted(words)).items()
    }
    later = select(Turn.id).where(Turn.person_id == visit.person.id, Turn.id > min(ids))
    hers_since = set(visit.db.exec(later.where(Turn.hers)))
    telltale = {term for term in words if hers_since.issuperset(elsewhere.get(term, ()))}
    return telltale, [other for term in telltale for other in elsewhere.get(term, ())]


def _forget_derived(visit: Visit, turns: Sequence[Turn], telltale: set[str]) -> dict[str, int]:
    db, ids = visit.db, {turn.id for turn in turns}
    since = min(turn.at for turn in turns)

    def tells(*texts: str | None) -> bool:
        return not telltale.isdisjoint(terms(" ".join(text or "" for text in texts)))

    known = visit.rows(Fact)
    lost = {f.id for f in known if f.turn_id in ids or (f.at >= since and tells(f.text))}
    lost -= {f.id for f in known if f.question_id and f.turn_id not in ids}
    db.exec(delete(Fact).where(col(Fact.id).in_(lost)))
    for turn in turns:
        question = None if turn.hers else visit.row(Question, turn.question_id)
        if question and question.answer:
            answers.rewrite(visit, question, question.answer.replace(turn.text, ""))

    seeded = [
        q
        for q in visit.rows(Question)
        if not q.from_bank and q.created_at >= since and (lost & set(q.seeds) or tells(q.text))
    ]
    noted = [
        n for n in visit.rows(Note) if n.created_at >= since and tells(n.text, n.title, n.topic)
    ]
    planned = visit.rows(Reminder, turn_id=tuple(ids))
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
        _delete_turns(visit, turns, set())


def _delete_turns(visit: Visit, turns: Sequence[Turn], telltale: set[str]) -> None:
    db, person_id, ids = visit.db, visit.person.id, {turn.id for turn in turns}
    for row in visit.rows(Inbox):
        if row.turn_id in ids and row.event.chat.direct:
            row.finish()
    unsent = select(Outbox).where(Outbox.person_id == person_id, Outbox.kind != Kind.REMINDER)
    for message in db.exec(unsent).all():
        if message.turn_id in ids or not telltale.isdisjoint(terms(message.text)):
            db.delete(message)
    later = select(Turn).where(Turn.person_id == person_id, Turn.id > min(ids))
    quoting = db.exec(later.where(col(Turn.quote).is_not(None))).all()
    for turn in quoting:
        if any(share_in(turn.quote or "", gone.text) > 0.8 for gone in turns):
            turn.quote = None
    db.exec(delete(Turn).where(col(Turn.id).in_(ids)))
    index.reindex(db, person_id, sorted(ids))
