"""Telling what a refresh found."""

from collections.abc import Mapping

from prefect.logging import get_run_logger

from quakerate.alerts.sightings import Sighting
from quakerate.alerts.telling import Told, tell
from quakerate.site import Site
from quakerate.study import Study
from quakerate.tasks.step import step


@step
def notify(subject: Study | Site, sightings: Mapping[str, Sighting], failures: Mapping[str, str]) -> Told:
    """The addresses come from the environment, so that Prefect never holds one."""
    told = tell(subject, list(sightings.values()), failures)
    for problem in told.problems:
        get_run_logger().warning(problem)
    return told
