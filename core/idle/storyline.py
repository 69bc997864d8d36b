"""One arc at a time in her own, fictional life. Code owns the timing; the model writes."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Field

from core.idle.notes import Note, NoteKind
from core.llm.errors import BadAnswer
from core.llm.prompt import Answer
from core.memory.overlap import alike
from core.memory.portrait import Portrait, joined, section
from core.services import Errand, Step, Visit
from core.store.rows import Row, owner
from core.text import Problem, clip, data_file, without_links

WORDS = data_file("core.idle", "prompts.toml")
PHASES = ("announced", "honeymoon", "reality", "active", "climax", "resolving", "resolved")
PHASE_DAYS = (1.0, 3.5)
BETWEEN_ARCS = timedelta(hours=48)


class Storyline(Row, table=True):
    person_id: int = owner()
    title: str
    phase: str
    next_at: datetime  # of its next phase or, once it is resolved, of the next arc
    advice: str | None = None
    advice_turn_id: int | None = Field(
        default=None, foreign_key="turn.id", ondelete="SET NULL", index=True
    )

    @property
    def over(self) -> bool:
        return self.phase == PHASES[-1]


class Update(Answer):
    update: str


class Opening(Answer):
    title: str
    update: str


def arcs(visit: Visit) -> Sequence[Storyline]:
    """Newest first."""
    return visit.rows(Storyline)[::-1]


def updates(visit: Visit, arc: Storyline) -> Sequence[Note]:
    return visit.rows(Note, storyline_id=arc.id)


def is_due(visit: Visit) -> bool:
    return all(arc.next_at <= visit.now for arc in arcs(visit)[:1])


def advise(visit: Visit, advice: str, turn_id: int) -> None:
    for arc in arcs(visit)[:1]:
        if not arc.over:
            arc.advice, arc.advice_turn_id = clip(advice, 200), turn_id


def prepare(visit: Visit, portrait: Portrait) -> Errand:
    earlier = arcs(visit)
    if earlier and not earlier[0].over:
        return _advance(visit, portrait, earlier[0])
    return _begin(visit, portrait, [arc.title for arc in earlier])


def _begin(visit: Visit, portrait: Portrait, titles: Sequence[str]) -> Errand:
    services = visit.services

    async def errand() -> Step:
        if services.model.configured:
            earlier = section(WORDS["earlier_arcs"], [f"- {title}" for title in titles[:30]])
            prompt = portrait.prompt(joined(WORDS["new_arc"], earlier))
            opening = await services.model.ask(prompt, Opening, portrait.payer)
            title, text = clip(without_links(opening.title), 80), _checked(opening.update)
            if len(title) < 2 or any(alike(title, other) for other in titles):
                raise BadAnswer("it repeats an earlier arc")
        elif unused := [title for title in _built_in() if title not in titles]:
            title = services.rng.choice(unused)
            text = _built_in()[title][PHASES[0]]
        else:
            raise Problem("the built-in arcs are spent")

        def step(visit: Visit) -> None:
            arc = Storyline(person_id=visit.person.id, title=title, phase="", next_at=visit.now)
            visit.db.add(arc)
            visit.db.flush()
            _enter(visit, arc, PHASES[0], text)

        return step

    return errand


def _advance(visit: Visit, portrait: Portrait, arc: Storyline) -> Errand:
    model, phase = visit.services.model, PHASES[PHASES.index(arc.phase) + 1]
    so_far = [note.text for note in updates(visit, arc)]

    async def errand() -> Step:
        if model.configured:
            task = joined(
                WORDS["advance"].format(title=arc.title, phase=WORDS["phases"][phase]),
                section(WORDS["so_far"], [f"- {text}" for text in so_far]),
                WORDS["advice"].format(advice=arc.advice) if arc.advice else "",
            )
            text = _checked((await model.ask(portrait.prompt(task), Update, portrait.payer)).update)
            if text in so_far:
                raise BadAnswer("it repeats an earlier update")
        elif arc.title in _built_in():
            text = _built_in()[arc.title][phase]
        else:
            raise Problem("this arc needs the model that began it")
        return lambda visit: _enter(visit, visit.db.get_one(Storyline, arc.id), phase, text)

    return errand


def _enter(visit: Visit, arc: Storyline, phase: str, text: str) -> None:
    arc.phase, arc.advice, arc.advice_turn_id = phase, None, None
    wait = BETWEEN_ARCS if arc.over else timedelta(days=visit.services.rng.uniform(*PHASE_DAYS))
    arc.next_at = visit.now + wait
    visit.db.add(
        Note(
            person_id=arc.person_id,
            kind=NoteKind.UPDATE,
            topic=phase,
            title=arc.title,
            text=text,
            created_at=visit.now,
            storyline_id=arc.id,
        )
    )


def _checked(update: str) -> str:
    if len(text := clip(without_links(update), 400)) < 10:
        raise BadAnswer("the update is empty")
    return text


def _built_in() -> dict[str, dict[str, str]]:
    return {arc["title"]: arc for arc in data_file("core.idle", "storylines.toml")["arcs"]}
