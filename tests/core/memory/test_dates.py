from datetime import date, timedelta

import pytest

from core.memory.dates import period
from core.memory.words import fold

TODAY = date(2027, 3, 17)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "first", "days"),
    [
        ("yesterday", "2027-03-16", 1),
        ("the day before yesterday", "2027-03-15", 1),
        ("3 days ago", "2027-03-14", 1),
        ("ten days ago", "2027-03-07", 1),
        ("two weeks ago", "2027-03-01", 7),
        ("a year ago", "2026-01-01", 365),
        ("last week", "2027-03-08", 7),
        ("last weekend", "2027-03-13", 2),
        ("last month", "2027-02-01", 28),
        ("on Wednesday", "2027-03-10", 1),
        ("in March", "2027-03-01", 31),
        ("last March", "2026-03-01", 31),
        ("in December", "2026-12-01", 31),
        ("last summer", "2026-06-01", 92),
        ("last spring", "2026-03-01", 92),
        ("winter 2024", "2024-12-01", 90),
        ("on 8 May, 2023", "2023-05-08", 1),
        ("May 8th 2023", "2023-05-08", 1),
        ("the 2nd of Feb", "2027-02-02", 1),
        ("May 2023", "2023-05-01", 31),
        ("2023-05-08", "2023-05-08", 1),
        ("08.05.2023", "2023-05-08", 1),
        ("5/8/2023", "2023-05-08", 1),
        ("25/12/2023", "2023-12-25", 1),
        ("back in 2024", "2024-01-01", 366),
        ("позавчера", "2027-03-15", 1),
        ("неделю назад", "2027-03-08", 7),
        ("8 мая", "2026-05-08", 1),
        ("в январе", "2027-01-01", 31),
        ("我三天前说的", "2027-03-14", 1),
        ("2026年5月8日", "2026-05-08", 1),
        ("先月の話", "2027-02-01", 28),
    ],
)
def test_a_date_is_read_as_people_say_it(text, first, days):
    start = date.fromisoformat(first)
    assert period(fold(text), TODAY) == (start, start + timedelta(days))


@pytest.mark.parametrize(
    "text", ["this may be so", "we march on", "a bad fall", "years ago", "30 February", "120245"]
)
def test_what_only_looks_like_a_date_is_none(text):
    assert period(fold(text), TODAY) is None
