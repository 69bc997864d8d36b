"""Time: a clock that is passed in, so months replay in seconds, and times as people type them."""

import difflib
import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Protocol
from zoneinfo import available_timezones

QuietHours = tuple[time, time]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)?\s*(?:([ap])\.?m?\.?|h)?")
_SPAN = re.compile(r"(\d{1,7}(?:[.,]\d+)?|an?\b|one)\s*(s|m|h|d|w)[a-z]*(?:[\s,]|and)*")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Clock(Protocol):
    def now(self) -> datetime:
        """The present moment, in UTC."""


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


@dataclass
class ManualClock:
    """Stands still until `at` is set."""

    at: datetime

    def now(self) -> datetime:
        return self.at.astimezone(UTC)


def parse_time(text: str) -> time:
    """Reads "22:00", "22.30", "22h", "10 pm", "noon" and the like. Raises ValueError."""
    word = text.strip().lower()
    if found := _TIME.fullmatch({"noon": "12", "midnight": "0"}.get(word, word)):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if half and 1 <= hour <= 12 and minute < 60:
            return time(hour % 12 + (12 if half == "p" else 0), minute)
        if not half and minute < 60 and (hour < 24 or (hour, minute) == (24, 0)):
            return time(hour % 24, minute)
    raise ValueError("write times like 22:00 or 10pm")


def parse_duration(text: str) -> timedelta:
    """Reads "90m", "1.5 hours", "a week", "1d 6h" and the like. Raises ValueError."""
    words = text.strip().lower().removeprefix("for").strip()
    words = re.sub(r"(\d+) ?months?|a month", lambda found: f"{int(found[1] or 1) * 30}d", words)
    seconds = sum(
        (float(number.replace(",", ".")) if number[0].isdigit() else 1) * _SECONDS[unit]
        for number, unit in _SPAN.findall(words)
    )
    if _SPAN.sub("", words) or not 0 < seconds <= 3660 * _SECONDS["d"]:
        raise ValueError("write a length of time like 90m, 6h or 3d, of ten years at most")
    return timedelta(seconds=seconds)


@lru_cache(maxsize=256)
def parse_quiet_hours(text: str) -> QuietHours | None:
    """Reads "22:00-08:00", "10pm to 8am" or "off". Raises ValueError."""
    words = text.strip().lower().removeprefix("from")
    if words in ("off", "none", "never"):
        return None
    ends = re.split(r"[-–—]+|\b(?:to|until|till)\b", words)
    if len(ends) == 1:
        ends = words.split()
    if len(ends) != 2:
        raise ValueError("give a start and an end, like 22:00-08:00, or off")
    start, end = parse_time(ends[0]), parse_time(ends[1])
    if start == end:
        raise ValueError("the start and the end are the same; write something like 22:00-08:00")
    if end < start < time(12) and not re.search(r"^\s*0|a", ends[0]):
        evening = f"{start.hour + 12}:{start:%M}-{end:%H:%M}"
        raise ValueError(f"the start could be morning or evening; write {evening}, or add am or pm")
    return start, end


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def parse_zone(text: str) -> str:
    """An IANA zone's proper name, however it was capitalised or spaced. Raises ValueError."""
    key = re.sub(r"\s+", "_", re.sub(r"\s*/\s*", "/", text.strip().lower()))
    if key in _zones():
        return _zones()[key]
    if re.fullmatch(r"(?:utc|gmt)?_?[-+−]_?[\d:.]+", key):
        raise ValueError("an offset doesn't follow clock changes; write a zone like Europe/Berlin")
    near = difflib.get_close_matches(key, _zones(), 1)
    example = _zones()[near[0]] if near else "Europe/Berlin"
    raise ValueError(f"that is no IANA time zone; write one like {example}")
