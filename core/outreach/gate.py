"""The gate: whether she may write first now, and what she will send next, and when."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from random import Random
from zoneinfo import ZoneInfo

from core.clock import QuietHours
from core.config import Frequency, Pacing
from core.outreach import timing
from core.outreach.pace import Pace, latest
from core.outreach.quiet import DAY, Days
from core.outreach.timing import Moment, Window
from core.protocol import Kind

MINUTE = timedelta(minutes=1)
SURPRISE_MINUTES = {"frequent": (30, 240), "normal": (60, 480), "relaxed": (120, 1440)}
QUESTION_REACH = 8  # a question's window closes after this many times its wait
REST_AFTER = 3  # unanswered messages
DAILY_REST_AFTER = 60  # unanswered days
STALE_AFTER = 30 * MINUTE
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Reason(StrEnum):
    """Why she is silent now."""

    NOT_STARTED = "not started"
    NO_ZONE = "no zone"
    BLOCKED = "blocked"
    ALL_OFF = "all off"  # surprises and questions are both off, which stops follow-ups too
    RESTING = "resting"
    AWAY = "away"
    GENTLE = "gentle"
    ACTIVE = "active"
    QUIET_HOURS = "quiet hours"
    CAP = "cap"
    GAP = "gap"
    NO_ROOM = "no room"  # surprises are off, and no more questions may be open
    IGNORED = "ignored"  # and so waiting longer
    NOT_DUE = "not due"
    USUAL_HOUR = "usual hour"
    DUE = "due"  # nothing: the moment has come


@dataclass(frozen=True)
class Terms:
    """What the gate must know of a person, beside their `Pace`."""

    seed: int  # stable for this person
    started: bool
    blocked: bool
    zone: ZoneInfo | None
    quiet: QuietHours | None
    frequency: Frequency
    curiosity: int
    may_ask: bool  # there is room for another open question
    follow_up_at: datetime | None = None  # the earliest waiting follow-up
    away_until: datetime | None = None
    gentle_until: datetime | None = None  # no surprises or questions until then

    @property
    def days(self) -> Days:
        return Days(self.zone or ZoneInfo("UTC"), self.quiet)


@dataclass(frozen=True)
class Plan:
    """Her next unprompted message. With none in sight, only `reason` is set."""

    kind: Kind | None
    at: datetime | None
    opens: datetime | None  # `opens` to `closes` holds `at`, and is what a person is told
    closes: datetime | None
    reason: Reason
    last: bool = False  # she rests after this one


def hold(pace: Pace, terms: Terms, pacing: Pacing, now: datetime) -> Reason | None:
    """The hard rule that forbids an unprompted message now, if any does."""
    follow_up_due = terms.follow_up_at is not None and terms.follow_up_at <= now
    rules = {
        Reason.AWAY: now < (terms.away_until or now),
        Reason.GENTLE: now < (terms.gentle_until or now) and not follow_up_due,
        Reason.QUIET_HOURS: terms.days.is_quiet(now),
        Reason.CAP: _sent_on_day_of(now, pace, terms) >= pacing.daily_cap,
        Reason.GAP: now < _after(pace.sent_at, pacing.gap_minutes),
        Reason.ACTIVE: now < _after(pace.active_at, pacing.idle_minutes),
    }
    return _stopped(pace, terms) or next((rule for rule, holds in rules.items() if holds), None)


def plan(pace: Pace, terms: Terms, pacing: Pacing, now: datetime) -> Plan:
    """What she will send next, and when. Only `reason` depends on `now`, so `at` may be past."""
    held = hold(pace, terms, pacing, now)
    if _stopped(pace, terms) or not pacing.daily_cap:
        return Plan(None, None, None, None, held or Reason.CAP)
    windows = _windows(pace, terms, pacing)
    if not windows:
        return Plan(None, None, None, None, Reason.NO_ROOM)
    kind, moment = _next(windows, pace, terms)
    reason = held or _waiting(windows[kind], moment, pace, terms, now)
    last = _rests_after(pace.unanswered + 1, moment.at, pace, terms)
    return Plan(kind, moment.at, moment.opens, moment.closes, reason, last)


def replan_if_stale(pace: Pace, terms: Terms, pacing: Pacing, now: datetime) -> Plan:
    """The plan, or a future one if its moment was missed. May change `pace`: store it."""
    found = plan(pace, terms, pacing, now)
    if found.at is None or now < found.at:
        return found
    grace = STALE_AFTER + timedelta(seconds=pacing.check_seconds)
    if found.reason is Reason.DUE and now - found.at <= grace:
        return found
    pace.postpone(_after(now, pacing.idle_minutes))
    return plan(pace, terms, pacing, now)


def _stopped(pace: Pace, terms: Terms) -> Reason | None:
    """What only the person can end."""
    rules = {
        Reason.BLOCKED: terms.blocked,
        Reason.NOT_STARTED: not terms.started,
        Reason.NO_ZONE: terms.zone is None,
        Reason.ALL_OFF: terms.frequency == "off" and not terms.curiosity,
        Reason.RESTING: _rests_after(pace.unanswered, pace.sent_at or LONG_AGO, pace, terms),
    }
    return next((rule for rule, holds in rules.items() if holds), None)


def _rests_after(unanswered: int, at: datetime, pace: Pace, terms: Terms) -> bool:
    if terms.frequency != "daily":
        return unanswered >= REST_AFTER
    days = terms.days.date_of(at) - terms.days.date_of(pace.unanswered_since or at)
    return days.days + 1 >= DAILY_REST_AFTER


def _windows(pace: Pace, terms: Terms, pacing: Pacing) -> dict[Kind, Window]:
    """The window of each kind that is on offer."""
    daily = terms.frequency == "daily"
    windows = {}

    def add(kind: Kind, least: float, most: float, not_before: datetime | None) -> None:
        due = (pace.contact_at or LONG_AGO) + _wait(least * MINUTE, most * MINUTE, pace, terms)
        opens = _allowed(max(due, not_before or due), kind, pace, terms, pacing)
        windows[kind] = Window(due, opens, max((most - least) * MINUTE, timedelta(seconds=1)))

    if terms.follow_up_at:
        wait = min(pacing.question_after_minutes)
        add(Kind.FOLLOW_UP, wait, wait * QUESTION_REACH, terms.follow_up_at)
    would_nag = daily and (pace.asked_at or LONG_AGO) > (pace.heard_at or LONG_AGO)
    if terms.curiosity and terms.may_ask and not would_nag:
        wait = pacing.question_after_minutes[terms.curiosity - 1]
        add(Kind.QUESTION, wait, wait * QUESTION_REACH, terms.gentle_until)
    if daily:
        windows[Kind.SURPRISE] = _daily_window(pace, terms, pacing)
    elif terms.frequency != "off":
        add(Kind.SURPRISE, *SURPRISE_MINUTES[terms.frequency], terms.gentle_until)
    return windows


def _wait(least: timedelta, most: timedelta, pace: Pace, terms: Terms) -> timedelta:
    """Each unanswered message doubles the shortest wait, and the one that she really kept.

    Quiet hours, and lateness beyond the window, were no part of that one.
    """
    if terms.frequency == "daily" or not (pace.unanswered and pace.sent_at):
        return least
    factor = 1 << pace.unanswered
    kept = terms.days.waking_time(pace.wait_began_at or pace.sent_at, pace.sent_at)
    return min(max(least * factor, kept * 2), most * factor)


def _daily_window(pace: Pace, terms: Terms, pacing: Pacing) -> Window:
    """Opens at the day's best moment, or as soon after it as they are idle."""
    days = terms.days
    new_day = days.midnight_after(pace.daily_at or LONG_AGO)
    first = max(new_day, latest(pace.contact_at, terms.gentle_until) or new_day)
    first = _allowed(first, Kind.SURPRISE, pace, terms, pacing)
    day = days.date_of(first)
    best = timing.choose_in_day(day, pace.habit(days.zone), days, Random(f"{terms.seed} {day}"))
    return Window(new_day, max(first, best), timing.STEP)


def _allowed(at: datetime, kind: Kind, pace: Pace, terms: Terms, pacing: Pacing) -> datetime:
    """The first moment from `at` on that breaks no hard rule."""
    days = terms.days
    idle = _after(pace.active_at, pacing.idle_minutes)
    gap = _after(pace.sent_at, pacing.gap_minutes)
    at = days.defer(max(at, idle, gap, latest(terms.away_until, pace.postponed_until) or at))
    # The day's last message is kept for a daily surprise that is still to come.
    kept = (
        terms.frequency == "daily"
        and kind is not Kind.SURPRISE
        and days.date_of(pace.daily_at or LONG_AGO) < days.date_of(at)
    )
    if _sent_on_day_of(at, pace, terms) + kept >= pacing.daily_cap:
        return days.defer(days.midnight_after(at))
    return at


def _next(windows: dict[Kind, Window], pace: Pace, terms: Terms) -> tuple[Kind, Moment]:
    days = terms.days
    habit = pace.habit(days.zone)
    turns = {
        Kind.FOLLOW_UP: LONG_AGO - DAY,
        Kind.QUESTION: pace.asked_at or LONG_AGO,
        Kind.SURPRISE: pace.surprised_at or LONG_AGO,
    }
    deadline = min(window.closes for window in windows.values())
    kind = min((k for k in windows if windows[k].opens <= deadline), key=turns.__getitem__)
    window = windows[kind]
    chance = Random(f"{terms.seed} {window.opens.timestamp()}")
    if terms.frequency == "daily" and kind is Kind.SURPRISE:
        moment = timing.draw(window.opens, window.length, days, chance)
    else:
        moment = timing.choose(window, habit, days, chance)
    return min((k for k in windows if windows[k].opens <= moment.at), key=turns.__getitem__), moment


def _waiting(window: Window, moment: Moment, pace: Pace, terms: Terms, now: datetime) -> Reason:
    """Why she waits though no hard rule holds her."""
    if now >= moment.at:
        return Reason.DUE
    if now < window.due and pace.unanswered and terms.frequency != "daily":
        return Reason.IGNORED
    if window.opens <= now < moment.opens and pace.habit(terms.days.zone).learned:
        return Reason.USUAL_HOUR
    return Reason.NOT_DUE


def _sent_on_day_of(at: datetime, pace: Pace, terms: Terms) -> int:
    days = terms.days
    return [days.date_of(sent) for sent in pace.sends].count(days.date_of(at))


def _after(at: datetime | None, minutes: float) -> datetime:
    return at + minutes * MINUTE if at else LONG_AGO
