"""When a person tends to be around, learned from the times of their visits."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

SLOTS = 48  # half hours in a day
PRIOR_VISITS = 8.0  # how many of their own visits weigh as much as the prior
LEARNED_DAYS = 4
FADE = 0.98  # what a visit keeps of its weight at each later one

# Most people sleep at night, and have a little more time in the evening.
_PRIOR_HOURS = [0.4] + [0.15] * 6 + [0.5, 0.8] + [1.0] * 8 + [1.2] * 5 + [0.9, 0.6]
_PRIOR = [PRIOR_VISITS * _PRIOR_HOURS[slot // 2] / (2 * sum(_PRIOR_HOURS)) for slot in range(SLOTS)]

# A visit speaks for the half hours around it, and most for those just before it: a message
# should be there when they come.
_SPREAD = {-5: 0.04, -4: 0.08, -3: 0.14, -2: 0.22, -1: 0.22, 0: 0.14, 1: 0.08, 2: 0.05, 3: 0.03}


class Habit:
    def __init__(self, visits: Sequence[int], zone: ZoneInfo) -> None:
        """`visits` are Unix times, oldest first."""
        local = [datetime.fromtimestamp(visit, zone) for visit in visits]
        self._zone = zone
        self.learned = len({visit.date() for visit in local}) >= LEARNED_DAYS
        self._counts = [0.0] * SLOTS
        for age, visit in enumerate(reversed(local)):
            self._counts[_slot(visit)] += FADE**age

    def hours(self) -> list[float]:
        """Each local hour's share of their own visits; all zero if there are none."""
        total = sum(self._counts) or 1
        return [sum(self._counts[slot : slot + 2]) / total for slot in range(0, SLOTS, 2)]

    def promise(self, at: datetime) -> float:
        """How likely they are to come soon after `at`, relative to other times of day."""
        slot = _slot(at.astimezone(self._zone))
        if not self.learned:
            return _PRIOR[slot]
        own = sum(share * self._counts[(slot - step) % SLOTS] for step, share in _SPREAD.items())
        return _PRIOR[slot] + own


def _slot(local: datetime) -> int:
    return local.hour * 2 + local.minute // 30
