import asyncio
import json
from datetime import date

import pytest

from core.sources.feeds import read_feed
from core.sources.grim import is_grim
from core.sources.search import search
from core.sources.wikipedia import HistoryEvent, on_this_day
from core.text import Problem
from tests.wire.sources import Held, Reply

EVENTS = "/api/rest_v1/feed/onthisday/events"


@pytest.mark.parametrize(
    "text",
    [
        "A ferry capsizes off the coast.",
        "The queen is BEHEADED.",
        "Rebels lay siege to the town.",
        "Forty lose their lives in a mine.",
        "A banker is jailed for fraud.",
        "Star Wars actor dies at 90",
        "Great_Fire_of_London",
    ],
)
def test_war_death_disaster_and_crime_are_grim(text):
    assert is_grim(text)


@pytest.mark.parametrize(
    "text",
    [
        "Star Wars opens in cinemas.",
        "The Dead Sea Scrolls go on show.",
        "Warsaw awards a prize for software.",
        "Skilled therapists try a diet of grapes in Essex.",
    ],
)
def test_what_only_sounds_grim_is_not(text):
    assert not is_grim(text)


async def test_a_real_day_keeps_what_is_fit_with_the_curious_first(web, server, url, shared_data):
    server.pages[f"{EVENTS}/10/30"] = (shared_data / "wikipedia/onthisday_all.json").read_bytes()
    events = await on_this_day(web, date(2027, 10, 30))
    years = [event.year for event in events]
    assert not {2015, 1993, 1970, 1961, 1944, 1941, 1831, 1806, 1501, 758} & set(years)
    assert {1925, 1987} <= set(years[:5])
    assert years.index(1894) < years.index(1920)
    assert events[years.index(1894)].link == f"{url}/wiki/Pandoro"


async def test_history_links_to_the_page_that_wikipedia_names(web):
    events = await on_this_day(web, date(2028, 2, 29))
    assert len(events) == 2
    assert all(event.link.startswith("https://en.wikipedia.org/wiki/") for event in events)


async def test_a_malformed_or_quietly_grim_event_is_left_out(web, server, url):
    events = [
        {"text": "No year."},
        {"year": 1912, "text": "A liner sets out.", "pages": [{"title": "Sinking_of_the_liner"}]},
        {"year": 1900, "text": "A <i>zoo</i> (pictured) opens."},
    ]
    server.pages[f"{EVENTS}/03/06"] = json.dumps({"events": events}).encode()
    assert await on_this_day(web, date(2027, 3, 6)) == [
        HistoryEvent(1900, "A zoo opens.", f"{url}/wiki/March_6")
    ]


async def test_wikipedia_gets_at_most_three_requests_at_once(web, server, url):
    held = Held(b'{"events": []}')
    server.pages = {f"{EVENTS}/01/0{n}": held for n in range(1, 7)} | {"/w/api.php": held}
    asked = asyncio.gather(
        search(web, "tea"), *(on_this_day(web, date(2027, 1, n)) for n in range(1, 7))
    )
    await server.until(lambda: len(server.requests) >= 3)
    await read_feed(web, f"{url}/feed.xml")  # asked later, so the others have had their chance
    assert [request.path for request in server.requests[3:]] == ["/feed.xml"]
    held.release.set()
    assert await asked == [[]] * 7


async def test_search_gives_wikipedias_articles_best_first(web, url):
    first, second = await search(web, "bee keeping")
    assert (first.title, first.source) == ("Bee keeping", "Wikipedia")
    assert second.link == f"{url}/wiki/History_of_bee_keeping"


async def test_search_prefers_searxng_and_falls_back_when_it_fails(make_web, server, url, caplog):
    web = make_web(searxng_url=url)
    assert (await search(web, "tea"))[0].source == "example.org"
    server.pages["/search"] = Reply(403)
    assert (await search(web, "origami"))[0].source == "Wikipedia"
    (warning,) = (r.getMessage() for r in caplog.records if r.name.startswith("core."))
    assert "SearXNG" in warning
    assert "origami" not in warning


async def test_words_are_never_search_operators(web, server):
    await search(web, '!g insource:/x/ -C++ "sci-fi" & more')
    assert await search(web, " ?! ") == []
    assert server.searches == ["g insource x C++ sci-fi & more"]


async def test_an_error_in_wikipedias_answer_is_a_problem(web, server):
    server.pages["/w/api.php"] = b'{"error": {"code": "cirrussearch-too-busy-error"}}'
    with pytest.raises(Problem, match="Wikipedia"):
        await search(web, "tea")
