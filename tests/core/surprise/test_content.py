import re

import pytest
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from core.text import data_file

HOURS = {"morning": 40, "midday": 40, "afternoon": 40, "evening": 40, "night": 15}
COUNTS = {
    "greeting": HOURS,
    "time-care": HOURS,
    "check-in": {"lines": 240, "gentle": 12},
    "health": dict.fromkeys(("water", "movement", "posture", "eyes"), 23),
    "tips": {"lines": 95},
    "entertainment": {"lines": 95},
    "quote": {"quotes": 90},
}
PHASES = ("announced", "honeymoon", "reality", "active", "climax", "resolving", "resolved")
BANK = data_file("core.curiosity", "bank.toml")
ARCS = data_file("core.idle", "storylines.toml")["arcs"]


def content(topic):
    return data_file("core.surprise", f"content/{topic}.toml")


def flat(lists):
    return [item for items in lists.values() for item in items]


LINES = {topic: flat(content(topic)) for topic in COUNTS} | {
    "quote": [quote["text"] for quote in content("quote")["quotes"]],
    "bank": flat(BANK),
    "storylines": [arc[phase] for arc in ARCS for phase in PHASES],
}


def sentences(line):
    return len(re.findall(r"[.!?](?: |$)", line))


@pytest.mark.parametrize("topic", COUNTS)
def test_each_collection_is_big_enough_for_two_months(topic):
    assert content(topic).keys() == COUNTS[topic].keys()
    for name, least in COUNTS[topic].items():
        assert len(content(topic)[name]) >= least, name


@pytest.mark.parametrize("collection", LINES)
def test_every_line_is_short_and_complete(collection):
    for line in LINES[collection]:
        assert 10 <= len(line) <= 170, line
        assert line == " ".join(line.split())
        assert line[0].isupper(), line
        assert line[-1] in ".!?", line


@pytest.mark.parametrize("topic", ["greeting", "time-care"])
def test_greetings_and_nudges_are_one_sentence_and_ask_nothing(topic):
    assert [line for line in LINES[topic] if "?" in line or sentences(line) != 1] == []


@pytest.mark.parametrize("collection", ["check-in", "bank"])
def test_a_question_is_one_question(collection):
    assert [line for line in LINES[collection] if line[-1] != "?" or sentences(line) != 1] == []


def test_every_quote_names_its_author_and_work():
    quotes = content("quote")["quotes"]
    for quote in quotes:
        assert quote.keys() <= {"text", "source", "season"}
        assert re.fullmatch(r"[^,]+, .+", quote["source"])
    assert {quote.get("season") for quote in quotes} == {
        None,
        "spring",
        "summer",
        "autumn",
        "winter",
    }


def test_the_bank_has_many_questions_on_many_topics():
    assert len(BANK) >= 12
    assert len(LINES["bank"]) >= 180


def test_every_storyline_has_a_brief_update_for_each_phase():
    assert len({arc["title"] for arc in ARCS}) == len(ARCS) >= 8
    assert all(arc.keys() == {"title", *PHASES} for arc in ARCS)
    assert [line for line in LINES["storylines"] if sentences(line) > 2] == []


def test_no_two_items_are_nearly_the_same():
    lines = flat(LINES)
    words = [" ".join(sorted(default_process(line).split())) for line in lines]
    alike = [
        (lines[at], match[0])
        for at, line in enumerate(words)
        if (match := process.extractOne(line, words[:at], scorer=fuzz.ratio, score_cutoff=80))
    ]
    assert alike == []
