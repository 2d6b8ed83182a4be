"""The `refresh` flow as a Prefect deployment, for `serve` or for a work pool."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID

from httpx import HTTPError
from prefect import get_client
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import DeploymentApplyError, RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from quakerate import __version__
from quakerate._prefect_env import RUN_TUNING, TELEMETRY_OFF
from quakerate.errors import InputError, QuakerateError
from quakerate.flows.refresh import refresh, require_no_files
from quakerate.flows.server import connected
from quakerate.flows.server.settings import configured_url
from quakerate.flows.server.timetable import Timetable
from quakerate.study import Study


def deploy(study: Study, timetable: Timetable, *, work_pool: str) -> str:
    """Schedule the refresh on a work pool. Returns the name by which Prefect's commands know it."""
    require_refreshable(study)
    if not (url := configured_url()):
        raise InputError(
            "A work pool belongs to a Prefect server, and none is configured. Set PREFECT_API_URL, or use "
            "`quakerate serve`, which needs none."
        )
    name = deployment_name(study, work_pool)
    with connected(), refusals_explained(), get_client(sync_client=True) as client:
        try:
            client.read_work_pool(work_pool)
        except ObjectNotFound as error:
            raise InputError(
                f"--work-pool {work_pool} does not exist at {url}. Create it with "
                f"`prefect work-pool create {work_pool} --type process`."
            ) from error
        register(
            study,
            timetable,
            name=name,
            work_pool_name=work_pool,
            # A worker imports Prefect before quakerate, so the settings must be in its environment.
            job_variables={"env": TELEMETRY_OFF | RUN_TUNING},
            concurrency_limit=ConcurrencyLimitConfig(
                limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
            ),
        )
    return f"{refresh.name}/{name}"


def register(study: Study, timetable: Timetable, **options: Any) -> UUID:
    """Create the deployment, or replace that of the same name."""
    # With absolute paths, since a run starts in another folder.
    fields = study.model_dump(mode="json", exclude_defaults=True) | {"out": str(study.out.resolve())}
    if "data_dir" in fields:
        fields["data_dir"] = str(study.data_dir.resolve())
    if path := study.region_file():
        fields["region"] = str(path.resolve())
    deployment = RunnerDeployment.from_flow(
        refresh,
        version=__version__,
        # By module, so that an installed package will do and no code is copied.
        entrypoint_type=EntrypointType.MODULE_PATH,
        parameters={"study": fields},
        schedule=Cron(timetable.cron, timezone=timetable.timezone),
        paused=False,
        **options,
    )
    return cast(UUID, deployment.apply())


def deployment_name(study: Study, place: str) -> str:
    """The same for one report folder in one place, so that starting again replaces the deployment."""
    folder = study.out.resolve()
    digest = hashlib.sha256(os.fsencode(f"{place}:{folder}")).hexdigest()[:6]
    return "".join(letter if letter.isalnum() else "-" for letter in f"{folder.name}-{digest}")


def require_refreshable(study: Study) -> None:
    """Mistakes that would fail every run are refused before anything starts."""
    require_no_files(study)
    study.scope()


@contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except (HTTPError, DeploymentApplyError) as error:
        cause = str(error).partition("\n")[0]
        raise QuakerateError(
            f"The Prefect server did not take the deployment ({cause}). Check that it is running, and "
            "PREFECT_API_KEY or PREFECT_API_AUTH_STRING if it needs one."
        ) from error
