"""What a person may do to their topics. Each check raises a Problem that says why not."""

import re

from core.limits import OWN_TOPICS_PER_PERSON
from core.text import Problem
from core.topics.catalogue import CHECK_IN, Standing, State

NAME_CHARS = 40
DESCRIPTION_CHARS = 300


def check_state(name: str, state: State | None) -> None:
    if name == CHECK_IN and state in ("dislike", "mute"):
        raise Problem("check-in can't go below normal; to hear less from me, use /frequency.")


def check_addable(name: str, own_topics: int) -> None:
    words = " ".join(name.split())
    if len(words) > NAME_CHARS or not re.fullmatch(r"[^\W_][^\[\]<>*`\\]*", words):
        raise Problem(
            f"A topic's name is plain words, like astronomy, of {NAME_CHARS} characters at most."
        )
    if own_topics >= OWN_TOPICS_PER_PERSON:
        raise Problem(f"You can have {OWN_TOPICS_PER_PERSON} topics of your own; remove one first.")


def check_removable(standing: Standing) -> None:
    if not standing.own:
        raise Problem(f"{standing.name} is built in, so it can't be removed; mute it instead.")
