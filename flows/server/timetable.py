"""When a schedule comes round."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from prefect.server.schemas.schedules import CronSchedule

from quakerate.errors import InputError


@dataclass(frozen=True)
class Timetable:
    """Checked by the class that the server schedules with, so that the two cannot disagree."""

    cron: str
    timezone: str

    def __post_init__(self) -> None:
        try:
            CronSchedule(cron="* * * * *", timezone=self.timezone or "?")
        except ValueError as error:
            raise InputError(
                f"--timezone {self.timezone} is unknown. Give an IANA name, such as America/Los_Angeles."
            ) from error
        try:
            self.next_time()
        except (ValueError, IndexError) as error:
            raise InputError(
                f"--cron '{self.cron}' is not a schedule that ever comes round. Give minute, hour, day, "
                "month and weekday, in quotes: '0 6 * * *' is 06:00 every day."
            ) from error

    def next_time(self) -> datetime:
        return self.times(1)[0]

    def times(self, count: int, *, after: datetime | None = None) -> list[datetime]:
        schedule = CronSchedule(cron=self.cron, timezone=self.timezone)
        return list(asyncio.run(schedule.get_dates(n=count, start=after)))


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"
