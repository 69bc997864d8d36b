"""What each topic has to say, in built-in wording. One with nothing to say raises `Problem`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import Any

from core.delivery import seen
from core.memory.portrait import Portrait
from core.people.tables import Person
from core.sources import weather, wikipedia
from core.sources.calendar import CalendarEvent, events_on
from core.sources.feeds import Item
from core.sources.web import Web
from core.surprise import news
from core.text import Problem, clip, data_file, listed
from core.topics.preferences import Standing

PARTS_OF_DAY = {5: "morning", 11: "midday", 14: "afternoon", 18: "evening", 22: "night"}
SEASONS = ("winter", "spring", "summer", "autumn")
EVENTS_NAMED = 5


@dataclass(frozen=True)
class Material:
    topic: str
    text: str
    key: str | None = None  # of the item, so that it isn't sent again
    link: str | None = None
    credit: str | None = None
    verbatim: Sequence[str] = ()  # what a rewording must keep, as it is and in order


@dataclass(frozen=True)
class Brief:
    """All that a surprise is made from."""

    portrait: Portrait
    topics: Sequence[Standing]
    had: seen.Ages
    web: Web
    rng: Random
    asked_for: bool = False  # then today's weather may be told twice

    @property
    def person(self) -> Person:
        return self.portrait.person

    @property
    def local(self) -> datetime:
        return self.portrait.now.astimezone(self.person.zone)

    def line(self, topic: str, lines: Sequence[str]) -> Material:
        text = seen.freshest(lines, self.had, self.rng)
        return Material(topic, text, seen.key(text))

    def once(self, item: str) -> str:
        if seen.key(item) in self.had and not self.asked_for:
            raise Problem("I've told you that already.")
        return seen.key(item)


def _content(topic: str) -> dict[str, Any]:
    return data_file("core.surprise", f"content/{topic}.toml")


def for_the_hour(brief: Brief, topic: str) -> Material:
    """A greeting or a word of time-care. Without a zone, she takes one that fits any hour."""
    if not brief.person.timezone:
        return brief.line(topic, _content("any-hour")[topic])
    begun = [name for hour, name in PARTS_OF_DAY.items() if brief.local.hour >= hour]
    return brief.line(topic, _content(topic)[begun[-1] if begun else "night"])


def check_in(brief: Brief) -> Material:
    until = brief.person.gentle_until
    kind = "gentle" if until and brief.portrait.now < until else "lines"
    return brief.line("check-in", _content("check-in")[kind])


async def _health(brief: Brief) -> Material:
    def last_used(lines: Sequence[str]) -> tuple[bool, int]:
        ages = [brief.had.get(seen.key(line), 0) for line in lines]
        return all(ages), max(ages)

    return brief.line("health", min(_content("health").values(), key=last_used))


async def _quote(brief: Brief) -> Material:
    southern = (brief.person.latitude or 0) < 0
    season = SEASONS[(brief.local.month // 3 + 2 * southern) % 4]
    quotes = {
        f"“{quote['text']}” — {quote['source']}": quote
        for quote in _content("quote")["quotes"]
        if quote.get("season", season) == season
    }
    line = brief.line("quote", list(quotes))
    lead = brief.rng.choice(_content("any-hour")["quote"])
    return Material("quote", f"{lead} {line.text}", line.key, verbatim=[quotes[line.text]["text"]])


async def _weather(brief: Brief) -> Material:
    person = brief.person
    if person.latitude is None or person.longitude is None:
        raise Problem("I don't know your city yet. Tell me with /place, such as /place Lisbon.")
    found = await weather.forecast(
        brief.web, person.latitude, person.longitude, person.country, brief.local, person.zone
    )
    key = brief.once(f"weather {found.day}")
    return Material("weather", f"{found.summary} {found.advice}", key, credit=weather.CREDIT)


async def _calendar(brief: Brief) -> Material:
    person, now = brief.person, brief.local
    if not person.calendar_url:
        raise Problem("I don't have your calendar. Give me its iCal address with /calendar.")
    events = await events_on(brief.web, person.calendar_url, now.date(), person.zone)
    ahead = [event for event in events if event.start is None or event.start >= now]
    if not ahead:
        raise Problem("There's nothing more on your calendar today.")

    def name_and_time(event: CalendarEvent) -> tuple[str, str]:
        at = f"{event.start.astimezone(person.zone):%H:%M}" if event.start else ""
        return clip(event.summary, 80), at

    ahead.sort(key=lambda event: event.start or now)
    first, rest = [*map(name_and_time, ahead[:EVENTS_NAMED])], len(ahead) - EVENTS_NAMED
    named = [f"{name} at {at}" if at else f"{name} (all day)" for name, at in first]
    text = f"Still to come today: {listed([*named, f'{rest} more'] if rest > 0 else named)}."
    key = brief.once(f"calendar {now.date()} {named}")
    return Material("calendar", text, key, verbatim=[words for pair in first for words in pair])


async def _history(brief: Brief) -> Material:
    for event in await wikipedia.on_this_day(brief.web, brief.local.date()):
        if (key := seen.key(event.text)) not in brief.had:
            year = event.year if event.year > 0 else f"{-event.year} BC"
            text = f"On this day in {year}: {event.text}"
            return Material("history", text, key, event.link, wikipedia.CREDIT)
    raise Problem("I have nothing more from this day in history that is pleasant to hear.")


async def _stories(brief: Brief) -> list[Item]:
    return await news.fresh_items(brief.web, brief.person, brief.had, brief.topics, brief.local)


async def _news(brief: Brief) -> Material:
    for item in await _stories(brief):
        return Material("news", news.blurb(item), news.key(item), item.link)
    raise Problem("Your feeds have nothing that you haven't had from me.")


async def _own(brief: Brief, topic: str) -> Material:
    for item in await _stories(brief):
        if news.is_about(item, topic):
            return Material(topic, news.blurb(item), news.key(item), item.link)
    raise Problem(f"Nothing new in the feeds is about {topic}. /feeds add ADDRESS gives me more.")


GATHERERS: dict[str, Callable[[Brief], Awaitable[Material]]] = {
    "weather": _weather,
    "calendar": _calendar,
    "health": _health,
    "history": _history,
    "quote": _quote,
    "news": _news,
}


async def gather(brief: Brief, topic: Standing) -> Material:
    """An information topic's material. One with no gatherer draws on its file in content/."""
    if topic.own:
        return await _own(brief, topic.name)
    if gatherer := GATHERERS.get(topic.name):
        return await gatherer(brief)
    return brief.line(topic.name, _content(topic.name)["lines"])
