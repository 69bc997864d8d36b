"""A turn's prompt, which stays within one size whatever the length of the history."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from core.chat.context import RECENT_TURN_CHARS, Context, Known
from core.delivery.conversation import CONVERSATION_GAP, Said
from core.limits import PROMPT_CHARS
from core.llm.prompt import Line, Media, Prompt
from core.memory import portrait
from core.memory.portrait import joined, section, stamp
from core.memory.words import terms
from core.text import clip, data_file
from core.topics.catalogue import BUILT_IN

WORDS = data_file("core.chat", "prompts.toml")
TASK = WORDS["task"].format(topics=", ".join(BUILT_IN))
SCHEMA_CHARS = 1_800  # kept free for the answer's schema
FACTS_CHARS = 2_000
RECALLED_CHARS = 2_500


class Room:
    """The characters that are left, handed out in order of need."""

    def __init__(self, chars: int) -> None:
        self.chars = chars

    def take(self, items: Iterable[str], most: int = PROMPT_CHARS) -> list[str]:
        """As many of the first items as fit."""
        taken = []
        for item in items:
            if (size := len(item) + 1) > min(most, self.chars):
                break
            most, self.chars = most - size, self.chars - size
            taken.append(item)
        return taken

    def section(self, heading: str, items: Sequence[str], most: int = PROMPT_CHARS) -> str:
        taken = self.take([heading + " ", *items], most) if items else []
        return section(heading, taken[1:])


def build(context: Context, persona: str, media: Sequence[Media]) -> Prompt:
    task = TASK + (f"\n{WORDS['media']}" if media else "")
    if context.now < (context.person.away_until or context.now):
        task += f"\n{WORDS['back']}"
    introduction = portrait.introduction(context.person, context.now)
    head = joined(persona, portrait.WORDS["conduct"], task, introduction)
    room = Room(PROMPT_CHARS - SCHEMA_CHARS - len(head))

    new = "\n".join(_lines(context, context.new, None, context.recent[-1:]))[: room.chars]
    room.take([new[:-1]])
    open_questions = room.section(WORDS["open"], _numbered(context.open_questions))
    texts = _lines(context, context.recent, RECENT_TURN_CHARS, ())
    kept = room.take(reversed(texts))
    pairs = zip(reversed(context.recent), kept, strict=False)
    lines = [Line(said.hers, text) for said, text in pairs][::-1]
    offered = [context.offered_question] if context.offered_question else []
    system = joined(
        head,
        room.section(portrait.WORDS["facts"], _facts(context), FACTS_CHARS),
        room.section(WORDS["recalled"], _recalled(context), RECALLED_CHARS),
        open_questions,
        room.section(WORDS["plans"], _numbered(context.plans)),
        room.section(WORDS["queued"], _numbered(offered)),
        room.section(WORDS["notes"], _numbered(context.offered_notes)),
        room.section(WORDS["storyline"], [context.storyline.text] if context.storyline else []),
    )
    return Prompt(system, [*lines, Line(hers=False, text=new)], media)


def _numbered(items: Iterable[Known]) -> list[str]:
    return [f"{item.id}. {item.text} {item.link or ''}".rstrip() for item in items]


def _facts(context: Context) -> list[str]:
    """Newest first or, if they won't all fit, those that bear on the message first."""
    known = context.facts
    if sum(len(fact.text) + 8 for fact in known) > FACTS_CHARS:
        wanted = list(dict.fromkeys(terms(context.text[:1000])))[:30]
        stems = [term[:-1] if len(term) > 4 else term for term in wanted]
        known = sorted(known, key=lambda f: -sum(map(f.text.casefold().__contains__, stems)))
    return _numbered(known)


def _recalled(context: Context) -> list[str]:
    zone = context.person.zone
    lines = [
        f"[{turn.at.astimezone(zone):%a %Y-%m-%d}] {'You' if turn.hers else 'They'}: "
        + clip(turn.text, 400)
        for turn in context.recalled
    ]
    return list(dict.fromkeys(lines))


def _lines(
    context: Context, turns: Sequence[Said], limit: int | None, before: Sequence[Said]
) -> list[str]:
    """Each turn's text, dated if it begins a conversation, after what it replies to."""
    lines = []
    previous: datetime | None = before[-1].at if before else None
    for said in turns:
        marks = []
        if said.at - (previous or said.at) >= CONVERSATION_GAP or (
            previous is None and context.now - said.at >= CONVERSATION_GAP
        ):
            marks.append(f"[{stamp(said.at, context.person.zone)}]")
        if said.topics:
            marks.append(f"[topics: {', '.join(said.topics)}]")
        if said.quote:
            form = WORDS["replying_to_question" if said.question_id else "replying"]
            marks.append(form.format(id=said.question_id, quote=clip(said.quote, limit or 1_000)))
        cut = limit is not None and len(said.text) > limit
        lines.append(" ".join([*marks, said.text[:limit] + "…" if cut else said.text]))
        previous = said.at
    return lines
