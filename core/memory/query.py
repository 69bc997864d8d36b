"""What a message asks of memory: which words, whose, and from when."""

from dataclasses import dataclass
from datetime import datetime, time, tzinfo

from core.memory.dates import period
from core.memory.reading import key, minute
from core.memory.words import fold, terms


@dataclass(frozen=True)
class Query:
    keys: list[int]
    minutes: range | None


def parse(text: str, now: datetime, zone: tzinfo, speakers: tuple[str, str]) -> Query:
    days, rest = period(fold(text), now.astimezone(zone).date())
    minutes = days and range(*(minute(datetime.combine(day, time(), zone)) for day in days))
    names = terms(" ".join(speakers))
    return Query([key(t) for t in dict.fromkeys(terms(rest)) if t not in names][:64], minutes)
