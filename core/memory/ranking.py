"""Scoring turns against a query."""

from bisect import bisect_left
from collections import Counter
from math import log

from core.memory.history import History
from core.memory.query import Query


def rank(history: History, query: Query, before_id: int, limit: int) -> list[int]:
    ids = history.column("turn_id")
    count = bisect_left(ids, before_id)
    scores: Counter[int] = Counter()
    for key in query.keys:
        marks = history.numbers[key]
        for at in marks:
            for step, share in ((-1, 0.3), (0, 1), (1, 0.5)):
                if 0 <= (at >> 1) + step < count:
                    scores[(at >> 1) + step] += share * log(1 + len(history) / len(marks))
    return [ids[place] for place, _ in scores.most_common(limit)]
