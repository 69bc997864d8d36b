import pytest

from core.sources.places import Place, find_places
from core.text import Problem

OREGON, MAINE = "Portland, Oregon, United States", "Portland, Maine, United States"


@pytest.fixture
def serve_real(server, shared_data):
    def serve(name):
        file = shared_data / "open-meteo" / f"geocoding_{name}.json"
        server.pages["/v1/search"] = file.read_bytes()

    return serve


async def labels(web, name):
    return [place.label for place in await find_places(web, name)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("portland", [OREGON, MAINE]),
        ("portland or", [OREGON]),
        ("Portland (Maine)", [MAINE]),
        ("Portland, Narnia", [OREGON, MAINE]),
        ("Paris, France", ["Paris, Île-de-France, France"]),
        ("paris ile de france", ["Paris, Île-de-France, France"]),
        ("London, U.K.", ["London, England, United Kingdom"]),
        ("new york NY usa", ["New York, United States"]),
        ("Atlantis", []),
        (" , ", []),
    ],
)
async def test_a_city_is_found_as_people_write_it(web, name, expected):
    assert await labels(web, name) == expected


async def test_a_place_has_what_the_weather_and_the_clock_need(web):
    assert await find_places(web, "Tokyo") == [
        Place("Tokyo", "Tokyo, Japan", 35.69, 139.69, "Asia/Tokyo", "JP")
    ]


async def test_a_name_stays_text_in_the_query(web, server):
    await find_places(web, "a&count=1#b")
    assert server.requests[0].query["name"] == "a&count=1#b"


async def test_namesakes_are_few_and_can_be_told_apart(web, serve_real):
    serve_real("hollywood")
    assert len(set(await labels(web, "Hollywood"))) == 5
    assert await labels(web, "Hollywood California") == ["Hollywood, California, United States"]
    assert await labels(web, "Hollywood, AL") == [
        "Hollywood, Jackson, Alabama, United States",
        "Hollywood, Jefferson, Alabama, United States",
    ]


async def test_missing_fields_are_left_out_of_the_label(web, serve_real):
    serve_real("missing_fields")
    first, second, _ = await find_places(web, "Antarctica")
    assert (first.label, first.country, second.label) == ("Antarctica", None, "Île MacMurdo, TF")


async def test_no_result_is_an_empty_list(web, serve_real):
    serve_real("no_result")
    assert await find_places(web, "Nowhere at all") == []


@pytest.mark.parametrize("body", [b"<html>", b"[]", b'{"results": 3}'])
async def test_an_unreadable_answer_is_a_problem(web, server, body):
    server.pages["/v1/search"] = body
    with pytest.raises(Problem, match="place search sent an answer that I can't read"):
        await find_places(web, "Paris")
