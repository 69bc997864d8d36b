"""The one check of what she may read and fetch on her own."""

from enum import IntEnum
from typing import get_args

from core.config import Autonomy, Research, Trust
from core.people.tables import Person

TRUST_LEVELS: tuple[Trust, ...] = get_args(Trust)
RESEARCH_MODES: tuple[Research, ...] = get_args(Research)


class Reach(IntEnum):
    """Each step takes the trust level and the research mode in the same position."""

    PUBLIC = 0  # known facts, and public feeds ranked locally
    LOCAL = 1  # their whole history and their notes folder
    WEB = 2  # searches with words drawn from their interests


def wanted(person: Person) -> Reach:
    return Reach(RESEARCH_MODES.index(person.research))


def reach(person: Person, ceiling: Autonomy) -> Reach:
    """How far she may go for this person, to be asked at the time of use."""
    trust = min(TRUST_LEVELS.index(level) for level in (person.trust, ceiling.max_trust))
    return Reach(min(trust, wanted(person), RESEARCH_MODES.index(ceiling.max_research)))
