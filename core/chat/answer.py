"""What the turn's one call returns: the reply, and what the model believes the turn changed."""

# ruff: noqa: RUF012 - Pydantic copies a mutable default

from core.curiosity.answers import Outcome
from core.llm.prompt import Answer


class NewFact(Answer):
    quote: str = ""
    text: str
    replaces: int | None = None


class Answered(Answer):
    question: int
    outcome: Outcome
    summary: str = ""


class Wish(Answer):
    quote: str
    topic: str
    more: bool


class Away(Answer):
    quote: str
    until: str


class Remind(Answer):
    quote: str
    text: str
    at: str | None = None
    replaces: int | None = None


class Settled(Answer):
    quote: str
    plan: int


class FollowUp(Answer):
    quote: str
    day: str
    question: str


class Forget(Answer):
    quote: str
    about: str = ""


class Reply(Answer):
    reply: str


class TurnAnswer(Reply):
    facts: list[NewFact] = []
    answered: Answered | None = None
    asked: int | None = None
    shared: list[int] = []
    topics: list[Wish] = []
    away: Away | None = None
    remind: Remind | None = None
    follow_up: FollowUp | None = None
    settled: Settled | None = None
    forget: Forget | None = None
    advice: str = ""
    crisis: str = ""
    keywords: str = ""


class MediaAnswer(TurnAnswer):
    seen: str = ""
