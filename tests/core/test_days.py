from datetime import UTC, datetime, time, timedelta

import pytest

from core.days import Days
from tests.core.outreach.life import BERLIN, HOUR, at

NIGHTS = Days(BERLIN, (time(22), time(8)))


@pytest.mark.parametrize(("hour", "quiet"), [(21.99, False), (22, True), (7.99, True), (8, False)])
def test_quiet_hours_include_their_start_and_not_their_end(hour, quiet):
    assert NIGHTS.is_quiet(at(hour)) is quiet


def test_quiet_hours_may_lie_within_one_day():
    days = Days(BERLIN, (time(9), time(17)))
    assert [days.defer(at(hour)) for hour in (8, 12, 23)] == [at(8), at(17), at(23)]


@pytest.mark.parametrize(("month", "day", "hours"), [(3, 27, 9), (10, 30, 11), (6, 1, 10)])
def test_a_night_ends_by_the_clock_on_the_wall(month, day, hours):
    evening = datetime(2027, month, day, 22, tzinfo=BERLIN).astimezone(UTC)
    assert NIGHTS.defer(evening) - evening == hours * HOUR


def test_an_end_that_the_clock_skips_or_repeats_is_still_an_end():
    days = Days(BERLIN, (time(22), time(2, 30)))
    spring, autumn = datetime(2027, 3, 28, tzinfo=UTC), datetime(2027, 10, 31, tzinfo=UTC)
    assert days.defer(spring) == spring + 1.5 * HOUR
    assert days.defer(autumn) == autumn + 0.5 * HOUR
    assert days.defer(autumn + HOUR) == autumn + 1.5 * HOUR


def test_waking_time_leaves_out_the_nights():
    assert NIGHTS.waking_time(at(20), at(9, day=2)) == 17 * HOUR
    assert NIGHTS.waking_time(at(23), at(7, day=1)) == timedelta()
    assert Days(BERLIN, None).waking_time(at(23), at(7, day=1)) == 8 * HOUR
