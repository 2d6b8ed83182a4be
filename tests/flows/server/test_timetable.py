from datetime import UTC, datetime

import pytest

from quakerate.flows.server.timetable import Timetable


@pytest.mark.parametrize(
    ("cron", "after", "days"),
    [("30 2 * * *", "2025-03-08", [8, 9, 10]), ("30 1 * * *", "2025-11-01", [1, 2, 3])],
)
def test_a_daily_run_is_neither_lost_nor_doubled_by_daylight_saving(cron, after, days):
    timetable, moment = (
        Timetable(cron, "America/Los_Angeles"),
        datetime.fromisoformat(after).replace(tzinfo=UTC),
    )
    assert [time.day for time in timetable.times(3, after=moment)] == days
