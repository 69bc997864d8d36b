"""When a person tends to be around, learned from the times of their visits."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

SLOTS = 48  # half hours in a day
LEARNED_DAYS = 4  # with a visit, before anything of their own counts
PEAK = 8.0  # the most that their usual hour adds to the prior's 1
DOUBT = 3.0  # with this many visits at their usual hour, it adds half of that

RHYTHM_VISITS = 4
BRISK_SECONDS = 8 * 3600  # visits this far apart, or closer, get the shortest waits
SLOWEST = 32.0

# By the hour: most people sleep at night, and have a little more time in the evening.
PRIOR = [0.4] + [0.15] * 6 + [0.5, 0.8] + [1.0] * 8 + [1.2] * 5 + [0.9, 0.6]

# What a visit says for the half hours around it. It says most for the hour before it, because a
# message should be there when they come.
SPREAD = {step: 0.75 ** abs(step + 2) for step in range(-10, 7)}


class Habit:
    """Their hours and their rhythm. Until it is `learned`, it is that of people in general."""

    def __init__(self, visits: Sequence[int], zone: ZoneInfo) -> None:
        """`visits` are Unix times, oldest first."""
        local = [datetime.fromtimestamp(visit, zone) for visit in visits]
        self._visits, self._zone = visits, zone
        self._counts = Counter(map(_slot, local))
        self.learned = len({visit.date() for visit in local}) >= LEARNED_DAYS

    def hours(self) -> list[float]:
        """Each local hour's share of their own visits; all zero if there are none."""
        total = len(self._visits) or 1
        return [(self._counts[2 * hour] + self._counts[2 * hour + 1]) / total for hour in range(24)]

    def promise(self, at: datetime) -> float:
        """How likely they are to come soon after `at`, against 1 for anyone's ordinary hour."""
        local = at.astimezone(self._zone)
        return PRIOR[local.hour] + (self._own[_slot(local)] if self.learned else 0)

    @cached_property
    def slowness(self) -> float:
        """How far she stretches her waits: 1 for three visits a day lately, 9 for one."""
        if not self.learned:
            return 1
        recent = self._visits[-RHYTHM_VISITS - 1 :]
        apart = (recent[-1] - recent[0]) / (len(recent) - 1)
        return min(max(apart / BRISK_SECONDS, 1) ** 2, SLOWEST)

    @cached_property
    def _own(self) -> list[float]:
        near = [0.0] * SLOTS
        for slot, count in self._counts.items():
            for step, weight in SPREAD.items():
                near[(slot + step) % SLOTS] += count * weight
        scale = PEAK / (max(near) + DOUBT)
        return [value * scale for value in near]


def _slot(local: datetime) -> int:
    return local.hour * 2 + local.minute // 30
