"""What worker processes hand back. Both sides import this, so it imports nothing heavy."""

from dataclasses import dataclass
from datetime import datetime

TITLE_CHARS = 200
SUMMARY_CHARS = 400


@dataclass(frozen=True)
class CalendarEvent:
    """Times are in the person's zone; one that began on an earlier day keeps its true start."""

    summary: str
    start: datetime | None  # None: all day
    end: datetime | None  # None: all day, or of no length


@dataclass(frozen=True)
class Item:
    """A story in a feed, or a search result."""

    title: str
    summary: str  # may be empty
    link: str
    source: str
    published: datetime | None = None


@dataclass(frozen=True)
class Feed:
    title: str
    items: tuple[Item, ...]  # newest first
