"""A person's own calendar and feeds."""

from urllib.parse import urlsplit

from core.commands.table import Usage, command, number, verb_and_rest
from core.limits import FEEDS_PER_PERSON
from core.services import Errand, Step, Visit
from core.sources.calendar import calendar_address, events_on
from core.sources.feeds import feed_address, read_feed
from core.text import Problem, counted

WHERE_TO_FIND_IT = (
    "Send /calendar and your calendar's iCal address. In Google Calendar it is the “secret address "
    "in iCal format”, in a calendar's settings; Outlook, iCloud and Nextcloud give one when you "
    "publish or share a calendar."
)


@command("calendar", "Connect your calendar", "its iCal address, or off", "https://…/basic.ics")
def calendar(visit: Visit, argument: str) -> Errand | None:
    person, web = visit.person, visit.services.web
    if not argument:
        connected = "Your calendar is connected. /calendar off disconnects it."
        visit.say(connected if person.calendar_url else WHERE_TO_FIND_IT)
        return None
    if argument.lower() in ("off", "remove", "none"):
        _set_calendar(visit, None, "Your calendar is disconnected.")
        return None
    address, today = calendar_address(argument), visit.now.astimezone(person.zone).date()

    async def errand() -> Step:
        web.forget(address)  # or a second try would only meet the remembered failure
        found = counted(len(await events_on(web, address, today, person.zone)), "event")
        text = f"Connected, with {found} today. That address is a secret: best delete your message."
        return lambda visit: _set_calendar(visit, address, text)

    return errand


def _set_calendar(visit: Visit, address: str | None, confirmation: str) -> None:
    if visit.person.calendar_url not in (None, address):
        visit.services.web.forget(visit.person.calendar_url or "")
    visit.person.calendar_url = address
    visit.audit("setting", "calendar connected" if address else "calendar disconnected")
    visit.say(confirmation)


@command(
    "feeds", "List, add or remove news feeds", "add ADDRESS | remove N", "add https://…/rss.xml"
)
def feeds(visit: Visit, argument: str) -> Errand | None:
    verb, rest = verb_and_rest(argument)
    if verb in ("", "list"):
        _list(visit)
    elif verb in ("remove", "delete"):
        _remove(visit, rest)
    elif verb == "add" and rest:
        return _add(visit, feed_address(rest))
    elif "." in verb:
        return _add(visit, feed_address(argument))
    else:
        raise Usage
    return None


def _list(visit: Visit) -> None:
    if own := visit.person.feeds:
        lines = [f"{n}. {address}" for n, address in enumerate(own, 1)]
        visit.say("\n".join(["Your feeds:", *lines, "/feeds remove N drops one."]))
    else:
        hosts = ", ".join(str(urlsplit(address).hostname) for address in visit.config.sources.feeds)
        reading = f"I read the default feeds: {hosts}." if hosts else "There are no feeds yet."
        visit.say(f"{reading} With /feeds add ADDRESS I read yours instead.")


def _add(visit: Visit, address: str) -> Errand:
    web = visit.services.web
    _check_room(visit, address)

    async def errand() -> Step:
        web.forget(address)
        feed = await read_feed(web, address)

        def step(visit: Visit) -> None:
            _check_room(visit, address)
            visit.person.feeds = [*visit.person.feeds, address]
            visit.audit("setting", "feed added")
            visit.say(f"Added {feed.title}, with {counted(len(feed.items), 'item')}.")

        return step

    return errand


def _check_room(visit: Visit, address: str) -> None:
    if address in visit.person.feeds:
        raise Problem("You have that feed already.")
    if len(visit.person.feeds) >= FEEDS_PER_PERSON:
        raise Problem(f"{FEEDS_PER_PERSON} feeds are my limit. /feeds remove N makes room.")


def _remove(visit: Visit, which: str) -> None:
    own = visit.person.feeds
    position = own.index(which) + 1 if which in own else number(which)
    if not 1 <= position <= len(own):
        raise Problem(f"You have no feed {position}. /feeds lists them.")
    visit.person.feeds = own[: position - 1] + own[position:]
    visit.audit("setting", "feed removed")
    visit.say("Removed.")
