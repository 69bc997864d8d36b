from zoneinfo import ZoneInfo

from benchmarks import pacing
from core.days import Days
from tests.core.outreach.life import BERLIN, at


def test_a_message_is_timely_only_in_the_hour_before_theirs():
    def score(*hours):
        return pacing.replay(pacing.Doubling(Days(BERLIN, None), 0), [at(hour) for hour in hours])

    # Unanswered, they go 3, 9, 21, 45, 93 and 189 hours into the last 14 days.
    assert score(0, 4) == {"sent": 1 + 6, "timely": 1}
    assert score(0, 4.1) == {"sent": 1 + 6, "timely": 0}
    assert score(0, 2.9) == {"sent": 6, "timely": 0}


def test_she_is_timelier_than_the_capped_baseline_on_real_people(shared_data):
    days = Days(ZoneInfo("America/Los_Angeles"), pacing.DEFAULTS.quiet)
    people = pacing.read(shared_data / "activity.csv")[1::4]
    kayley, capped = (
        pacing.total([pacing.replay(policy(days, seed), each) for seed, each in enumerate(people)])
        for policy in (pacing.Kayley, pacing.Capped)
    )
    assert kayley["timely"] >= capped["timely"]
    assert kayley["timely"] / kayley["sent"] >= 1.5 * capped["timely"] / capped["sent"]
