import pytest

from core.topics.replies import wishes

TOPICS = ["greeting", "weather", "quote", "check-in"]
MORE, LESS = {"weather": True, "quote": True}, {"weather": False, "quote": False}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("More of this please!", MORE),
        ("I'm fine. I really love this", MORE),
        ("wow, that's so interesting", MORE),
        ("don’t stop", MORE),
        ("please stop", LESS),
        ("Not interested, thanks", LESS),
        ("I don't love this", LESS),
        ("no more of these", LESS),
        ("love the quote but stop sending me the weather", {"quote": True, "weather": False}),
        ("I don't like quotes", {"quote": False}),
        ("great, thanks!", {}),
        ("I love my job", {}),
        ("I hate this weather", {}),
        ("I don't hate it", {}),
        ("waiting at the bus stop", {}),
        ("boring", {}),
    ],
)
def test_only_words_about_the_message_are_wishes(text, wanted):
    assert wishes(text, TOPICS) == wanted
