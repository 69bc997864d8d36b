"""Tells war, death, disaster, crime and the sordid from what is fit for a light message."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from core.text import data_file


def is_grim(text: str) -> bool:
    """Judges by English words alone, and errs toward True."""
    harmless, phrases, _ = _patterns()
    words = " ".join(re.findall(r"[^\W_]+", text.lower()))
    rest = harmless.sub(" ", f" {words}")
    return any(map(_is_grim_word, rest.split())) or bool(phrases.search(rest))


@lru_cache(maxsize=4096)
def _is_grim_word(word: str) -> bool:
    return bool(_patterns()[2].fullmatch(word))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    lists = data_file(__package__, "grim.toml")
    words = " ".join(lists["words"].values()).split()
    return (
        re.compile(f" {_any_of(lists['harmless'])}"),
        re.compile(f" {_any_of(lists['phrases'])}"),
        re.compile(_any_of(words)),
    )


def _any_of(entries: Iterable[str]) -> str:
    return f"(?:{'|'.join(entries).replace('*', '.*')})"
