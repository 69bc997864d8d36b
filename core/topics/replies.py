"""Wishes in a plain English reply, for when no model reads it.

A surprise ends in "how are you?", so most replies are about the person's day. Only a whole clause
that is about the message counts: "love this" does, "I love my job" and "great, thanks" don't.
"""

import re
from collections.abc import Sequence

from core.topics.catalogue import BUILT_IN, key, subjects
from core.topics.emoji import vote

_LONGEST_CLAUSE = 80
_BREAK = re.compile(r"[^\w\s'-]+|\n|\s-+\s|\b(?:but|and|though)\b")
_FILLER = re.compile(
    r"\b(?:i'm|i'd|i|am|would|please|pls|just|really|absolutely|totally|honestly|actually|so|very"
    r"|much|oh|ooh|wow|ugh|omg|ha(?:ha)*|lol|ok|okay|thanks|thank you|kayley|at all|anymore|again"
    r"|a lot|(?:can|could) you|me)\b"
)
_NOT = r"(?:do not|don'?t|did not|didn'?t|not|never|no longer|no)"
_FEEL = r"(?:lov(?:e|ed|ing)|liked?|enjoy(?:ed|ing)?|adore)"
_KEEN = r"(?:interested(?: in)?|a fan(?: of)?|care (?:about|for)|into)"
_SEND = r"(?:send(?:ing)?|show(?:ing)?|tell(?:ing)?|give|talk(?:ing)?)"
_PRAISE = r"(?:interesting|fascinating|useful|helpful|brilliant|delightful|beautiful|lovely|cool)"
_THAT_IS = r"(?:(?:this|that)(?: is| was|'s)|(?:these|those) are)"

# Cues that stand alone, and cues that need an object. The first that matches decides.
_ALONE = (
    (rf"{_NOT} stop|keep (?:them|these|those|'?em) coming|(?:tell |send )?more", True),
    (rf"stop|no more|{_NOT} (?:interested|a fan)|{_THAT_IS} boring", False),
    (rf"{_THAT_IS} not {_PRAISE}|not (?:interesting|useful|helpful)", False),
    (rf"(?:{_THAT_IS}|how) (?:{_PRAISE}|amazing|awesome|wonderful)|fascinating", True),
    (r"(?:this|that) made my day", True),
)
_WITH_OBJECT = (
    (rf"(?:{_NOT} stop|keep) {_SEND}", True),
    (rf"{_NOT} (?:{_FEEL}|{_KEEN}|want|need|{_SEND})(?: any)?(?: more)?|no more", False),
    (rf"stop(?: {_SEND}| with)?|hate|dislike|(?:sick|tired) of|enough|less|fewer", False),
    (rf"(?:(?:{_FEEL}|want|{_SEND}) )?more|{_FEEL}", True),
    (r"(?:what an? )?(?:great|nice|good|lovely|beautiful|useful)(?= (?:tip|quote))", True),
)
_OBJECT = (
    r" (?:of |like |about )?(?:(?:this|that|these|those|it|them)(?: one| stuff| kind of thing)?"
    r"|(?:(?P<article>the|this|that|these|those|your) )?(?P<name>.+))"
)


def wishes(text: str, topics: Sequence[str]) -> dict[str, bool]:
    """The topics of which a reply to a message on `topics` wants more (True) or less."""
    if feeling := vote(text):
        return dict.fromkeys(subjects(topics), feeling > 0)
    known = {key(name): name for name in (*BUILT_IN, *topics)}
    general: dict[str, bool] = {}
    named: dict[str, bool] = {}
    for part in _BREAK.split(text.lower().replace("’", "'")):
        clause = " ".join(_FILLER.sub(" ", part).split())
        if len(clause) > _LONGEST_CLAUSE or not (wish := _wish(clause)):
            continue
        name, more = wish
        if name is None:
            general = dict.fromkeys(subjects(topics), more)
        elif key(name) in known:
            named[known[key(name)]] = more
    return named or general


def _wish(clause: str) -> tuple[str | None, bool] | None:
    """What the clause names (None for the message itself), and whether it wants more of that."""
    for cue, more in _ALONE:
        if re.fullmatch(cue, clause):
            return None, more
    for cue, more in _WITH_OBJECT:
        if found := re.fullmatch(f"(?:{cue}){_OBJECT}", clause):
            about_the_sky = found["article"] and found["name"] == "weather"
            if about_the_sky and not re.search(rf"stop|more|less|{_SEND}", clause):
                return None
            return found["name"], more
    return None
