from hypothesis import given
from hypothesis import strategies as st

from core.delivery.split import split

PIECES = ["word ", "long" * 9, "\n", "\n\n", "Done. ", "😀", "👩‍👩‍👧", "日本語。", "**bold text** "]


def units(text):
    return len(text.encode("utf-16-le")) // 2


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=150), st.integers(60, 200))
def test_parts_fit_and_lose_nothing_but_the_space_between_them(pieces, limit):
    text = "x" + "".join(pieces)
    parts = split(text, limit, units, markdown=True)
    assert all(0 < units(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert not any(part.startswith("\u200d") or part.endswith("\u200d") for part in parts)
    assert all(part.count("**") % 2 == 0 for part in parts)


def test_a_paragraph_break_is_preferred_to_a_later_space():
    text = "a" * 50 + "\n\n" + "b " * 40
    assert split(text, 100, len, markdown=False)[0] == "a" * 50


def test_a_cut_code_block_is_closed_and_opened_again_with_its_language():
    parts = split("```python\n" + "    x = 1\n" * 30 + "```", 120, len, markdown=True)
    assert all(part.startswith("```python\n    x") and part.endswith("\n```") for part in parts)
