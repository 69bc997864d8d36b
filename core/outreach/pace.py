"""The gate's record of one person."""

from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from core.days import Days
from core.outreach.habit import Habit
from core.protocol import Kind

VISITS_KEPT = 64
VISIT_SECONDS = 3600  # a long conversation counts once an hour
LONGEST_DAY = timedelta(hours=26)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)  # stands for never


def latest(*moments: datetime | None) -> datetime | None:
    return max(filter(None, moments), default=None)


class Pace(BaseModel):
    """`Pace()` is a new person. Every moment is in UTC."""

    heard_at: datetime | None = None
    active_at: datetime | None = None  # heard or overheard
    asked_at: datetime | None = None  # her last question, prompted or not
    surprised_at: datetime | None = None  # her last surprise, prompted or not
    unprompted_surprise_at: datetime | None = None
    sends: list[datetime] = []  # the last day's worth of unprompted ones
    postponed_until: datetime | None = None

    unanswered: int = 0
    unanswered_since: datetime | None = None
    wait_began_at: datetime | None = None  # the last contact before her last unprompted message

    visits: list[int] = []  # Unix times, oldest first
    zone: str | None = None  # where they were at those visits, if known

    @property
    def sent_at(self) -> datetime | None:
        """When she last wrote unprompted."""
        return self.sends[-1] if self.sends else None

    @property
    def contact_at(self) -> datetime | None:
        """The last contact either way, from which waits are counted."""
        return latest(self.active_at, self.sent_at, self.asked_at, self.surprised_at)

    def sent_on_day_of(self, at: datetime, days: Days) -> int:
        """How many unprompted messages count toward the cap on the local day that holds `at`."""
        return [days.date_of(sent) for sent in self.sends].count(days.date_of(at))

    def heard(self, now: datetime, zone: ZoneInfo | None) -> None:
        """A direct message, reaction, command or button."""
        self.heard_at = self.active_at = now
        self.unanswered, self.unanswered_since = 0, None
        if zone:
            self.visits, self.zone = self._visits_for(zone), zone.key
        if not self.visits or now.timestamp() - self.visits[-1] >= VISIT_SECONDS:
            self.visits = [*self.visits, int(now.timestamp())][-VISITS_KEPT:]

    def overheard(self, now: datetime) -> None:
        """Talk in a channel, which delays her and answers nothing."""
        self.active_at = now

    def sent(self, kind: Kind, now: datetime, known: bool) -> None:
        """An unprompted message. Unless it is `known` to have arrived, nobody has ignored it."""
        self.wait_began_at = self.contact_at
        self.sends = [*(at for at in self.sends if now - at < LONGEST_DAY), now]
        self.prompted(kind, now)
        if kind is Kind.SURPRISE:
            self.unprompted_surprise_at = now
        if known:
            self.unanswered += 1
            self.unanswered_since = self.unanswered_since or now

    def prompted(self, kind: Kind, now: datetime) -> None:
        """A question or surprise that they asked for, or one woven into a reply: a turn taken."""
        if kind is Kind.QUESTION:
            self.asked_at = now
        elif kind is Kind.SURPRISE:
            self.surprised_at = now

    def postpone(self, until: datetime) -> None:
        """Nothing goes before `until`."""
        self.postponed_until = latest(self.postponed_until, until)

    def merge(self, other: Self) -> None:
        """Takes in the record of another account of the same person."""
        if latest(self.heard_at, other.heard_at) != self.heard_at:
            self.heard_at = other.heard_at
            self.unanswered, self.unanswered_since = other.unanswered, other.unanswered_since
        if latest(self.sent_at, other.sent_at) != self.sent_at:
            self.wait_began_at = other.wait_began_at
        self.active_at = latest(self.active_at, other.active_at)
        self.asked_at = latest(self.asked_at, other.asked_at)
        self.surprised_at = latest(self.surprised_at, other.surprised_at)
        self.unprompted_surprise_at = latest(
            self.unprompted_surprise_at, other.unprompted_surprise_at
        )
        self.postponed_until = latest(self.postponed_until, other.postponed_until)
        self.sends = sorted(self.sends + other.sends)
        self.visits = sorted({*self.visits, *other.visits})[-VISITS_KEPT:]

    def habit(self, zone: ZoneInfo) -> Habit:
        return Habit(self._visits_for(zone), zone)

    def hours(self, zone: ZoneInfo) -> list[float]:
        """Each local hour's share of their activity: 24 numbers, all zero if there is none."""
        return self.habit(zone).hours()

    def _visits_for(self, zone: ZoneInfo) -> list[int]:
        """The visits that still tell their habit in `zone`.

        A new zone may be a journey, which keeps their hours by the local clock, or a correction,
        which keeps them by UTC. She can't tell which, so she learns afresh if the two differ.
        """
        if not self.visits or self.zone in (None, zone.key):
            return self.visits
        here = datetime.fromtimestamp(self.visits[-1], zone)
        there = here.astimezone(ZoneInfo(str(self.zone)))
        return self.visits if here.utcoffset() == there.utcoffset() else []
