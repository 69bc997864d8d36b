from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.telegram.formatting import formatted
from tests.wire.telegram_rules import refusal


def spans(text, markdown=True):
    shown = formatted(text, markdown)
    wide = shown.text.encode("utf-16-le")
    return [
        (e.type, wide[2 * e.offset : 2 * (e.offset + e.length)].decode("utf-16-le"))
        for e in shown.entities
    ]


@pytest.mark.parametrize(
    "text",
    [
        "use my_file and 2*3 <b",
        "2*3 and 4*5",
        "(1+2)*(3+4)*5 or 2**8 and 2**9",
        "<div>a_b</div> &amp; <3",
        "from $5 to 10$",
        "a || b || c in __init__.py",
        r"¯\_(ツ)_/¯ C:\_new",
        ">_<",
        "[note]: my_file",
        "3. my_file\n7. yours",
        "[Ada](tg://user?id=7)",
    ],
)
def test_what_only_looks_like_markdown_stays_as_written(text):
    assert formatted(text, markdown=True).text == text
    assert formatted(f"**So:**\n\n{text}", markdown=True).text.endswith(text)
    assert spans(text) == []


def test_markdown_that_shows_nothing_goes_as_written():
    assert formatted("```\n```", markdown=True).text == "```\n```"


def test_markdown_becomes_entities_counted_in_utf16():
    text = "😺 **bold** *it* 这是**重点** [map](https://a.example/?x=1&y=2)\n```py\na<b*c\n```"
    assert spans(text) == [
        ("bold", "bold"),
        ("italic", "it"),
        ("bold", "重点"),
        ("text_link", "map"),
        ("pre", "a<b*c"),
    ]
    assert formatted(text, markdown=True).entities[3].url == "https://a.example/?x=1&y=2"


@pytest.mark.parametrize("markdown", [False, True])
def test_a_name_is_set_as_code_so_that_it_pings_nobody(markdown):
    text = "😺 @ada_l, me@example.org, https://example.org/@grace"
    assert formatted(text, markdown).text == text
    assert spans(text, markdown) == [("code", "@ada_l")]
    assert [kind for kind, _ in spans("@ada_l " * 101, markdown)] == ["pre"]


PIECES = [
    *"*_`~|<>[]()#-\\$&! \n",
    "**",
    "```",
    "\n\n",
    "1. ",
    "😺",
    "ab",
    "7",
    "@ada",
    "](http://a.b)",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join).filter(str.strip))
def test_any_markdown_is_acceptable_to_telegram_and_loses_no_letter(text):
    shown = formatted(text, markdown=True)
    params = {"chat_id": 7, "text": shown.text, "entities": [e.to_dict() for e in shown.entities]}
    assert refusal("sendMessage", params) is None
    kept = shown.text + "".join(e.url or e.language or "" for e in shown.entities)
    assert not any(c.isalnum() or c == "😺" for c in Counter(text) - Counter(kept))
