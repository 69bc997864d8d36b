"""A person's day, from their iCal address."""

from datetime import date, timedelta, tzinfo

from core.limits import CALENDAR_BYTES
from core.sources.addresses import web_address
from core.sources.results import CalendarEvent
from core.sources.web import Source, Web

__all__ = ["CalendarEvent", "calendar_address", "events_on"]

CALENDAR = Source("The calendar", timedelta(minutes=15), CALENDAR_BYTES, one_server=False)


def calendar_address(text: str) -> str:
    """The address to store, from what the person pasted. Raises `Problem`."""
    return web_address(text, "paste the calendar's iCal address, which starts with https or webcal")


async def events_on(web: Web, url: str, day: date, zone: tzinfo) -> list[CalendarEvent]:
    """The events that overlap `day` in `zone`: all-day ones, then the rest by their start."""

    async def parse(body: bytes) -> tuple[CalendarEvent, ...]:
        reader = "core.sources.ical.occurrences:read_day"
        return tuple(await web.workers.run(CALENDAR.name, reader, body, day, zone))

    return list(await web.read(CALENDAR, url, parse, trusted=False, variant=(day, zone)))
