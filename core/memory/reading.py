"""What the index keeps of one turn: the keys to find it by, and a few traits."""

import re
from array import array
from collections.abc import Iterable
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import NamedTuple

from core.memory.words import fold, terms

# A turn's traits, as bits.
HERS, ASKS, OF_SELF, OF_TIME, NAMES = (1 << bit for bit in range(5))

LEDGER = 0  # the key under which every turn has its Entry
PAUSE = timedelta(hours=1)  # a longer silence begins a new conversation

_SENTENCE = re.compile(r"[^\n]+?(?:[.!?]+(?=\s)|[。！？]+|$)", re.MULTILINE)
_SELF = re.compile(r"\b(?:i|my|we|our|я|мы|меня|мо[йяеи]|наш\w*)\b|[我私僕]")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|since|(?:19|20)\d\d"
    r"|(?:week|weekend|month|year)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|вчера|сегодня|завтра|назад|недавно|(?:прошл|следующ|недел|месяц)\w+)\b"
    r"|[昨今明][天日晚夜年]|[上下][周週]|[先来][週月]|去年"
)
_NAME = re.compile(r"[a-zа-я] [\"“«]?[A-ZА-Я]\w\w")


class Entry(NamedTuple):
    turn_id: int
    minute: int  # since 1970
    conversation: int
    length: int  # in terms; 0 once the turn is deleted
    traits: int


class Reading(NamedTuple):
    keys: dict[int, bool]  # each with whether it occurs only in questions
    length: int
    traits: int


def key(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(), digest_size=8).digest(), signed=True)


def minute(at: datetime) -> int:
    return int(at.timestamp() // 60)


def pack(numbers: Iterable[int], code: str = "i") -> bytes:
    return array(code, numbers).tobytes()


def read(text: str, keywords: str, hers: bool) -> Reading:
    asked, told = [], terms(keywords)
    for sentence in _SENTENCE.findall(text):
        (asked if sentence.endswith(("?", "？")) else told).extend(terms(sentence))
    folded = fold(text)
    traits = (
        HERS * hers
        | ASKS * ("?" in folded)
        | OF_SELF * bool(_SELF.search(folded))
        | OF_TIME * bool(_TIME.search(folded))
        | NAMES * bool(_NAME.search(text))
    )
    found = dict.fromkeys(asked, True) | dict.fromkeys(told, False)
    return Reading({key(term): only for term, only in found.items()}, len(found) + 1, traits)
