"""Which topics a surprise takes. Pure."""

from collections.abc import Sequence
from random import Random

from core.topics.catalogue import ALWAYS_READY, Standing

TWO_TOPICS = 0.4  # the chance, while there is plenty to choose from


def rank(standings: Sequence[Standing], rng: Random) -> list[Standing]:
    """The information topics that may be used now, in the order to try them. It can be empty.

    Skipping those with nothing to say leaves the rest in proportion to their weights. A disliked
    topic is not put last, where it would fill every gap: it is absent, or on a rare turn first.
    """
    topics = [standing for standing in standings if standing.kind == "information"]
    welcome = [topic for topic in topics if topic.state != "dislike" and topic.weight > 0]
    welcome.sort(key=lambda topic: rng.expovariate(topic.weight))
    crowd = sum(max(topic.weight, 1) for topic in topics)
    disliked = [topic for topic in topics if topic.state == "dislike"]
    return [topic for topic in disliked if rng.random() < topic.weight / crowd] + welcome


def how_many(standings: Sequence[Standing], rng: Random) -> int:
    """1 or 2. Less often 2 as the dependable topics run out, so that the last ones can rest."""
    ready = sum(
        standing.name in ALWAYS_READY and standing.state in ("normal", "preferred")
        for standing in standings
    )
    return 2 if rng.random() < TWO_TOPICS * ready / len(ALWAYS_READY) else 1
