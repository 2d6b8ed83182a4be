"""The `refresh` flow as a Prefect deployment, for `serve` or for a work pool."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID

from httpx import HTTPError
from prefect import Flow, get_client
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
from quakerate.flows.site import refresh_site
from quakerate.site import Site, studies_of
from quakerate.study import Study


def deploy(subject: Study | Site, timetable: Timetable, *, work_pool: str) -> str:
    """Schedule the refresh on a work pool. Returns the name by which Prefect's commands know it."""
    require_refreshable(subject)
    if not (url := configured_url()):
        raise InputError(
            "A work pool belongs to a Prefect server, and none is configured. Set PREFECT_API_URL, or use "
            "`quakerate serve`, which needs none."
        )
    name = deployment_name(subject, work_pool)
    with connected(), refusals_explained(), get_client(sync_client=True) as client:
        try:
            client.read_work_pool(work_pool)
        except ObjectNotFound as error:
            raise InputError(
                f"--work-pool {work_pool} does not exist at {url}. Create it with "
                f"`prefect work-pool create {work_pool} --type process`."
            ) from error
        register(
            subject,
            timetable,
            name=name,
            work_pool_name=work_pool,
            # A worker imports Prefect before quakerate, so the settings must be in its environment.
            job_variables={"env": TELEMETRY_OFF | RUN_TUNING},
            concurrency_limit=ConcurrencyLimitConfig(
                limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
            ),
        )
    return f"{_flow_of(subject).name}/{name}"


def register(subject: Study | Site, timetable: Timetable, **options: Any) -> UUID:
    """Create the deployment, or replace that of the same name."""
    deployment = RunnerDeployment.from_flow(
        _flow_of(subject),
        version=__version__,
        # By module, so that an installed package will do and no code is copied.
        entrypoint_type=EntrypointType.MODULE_PATH,
        parameters=_parameters(subject),
        schedule=Cron(timetable.cron, timezone=timetable.timezone),
        paused=False,
        **options,
    )
    return cast(UUID, deployment.apply())


def _flow_of(subject: Study | Site) -> Flow[..., Any]:
    return refresh_site if isinstance(subject, Site) else refresh


def _parameters(subject: Study | Site) -> dict[str, Any]:
    if isinstance(subject, Study):
        return {"study": _fields(subject)}
    paths = {"out": str(subject.out.resolve()), "studies": list(map(_fields, subject.studies))}
    return {"site": subject.model_dump(mode="json") | paths}


def _fields(study: Study) -> dict[str, Any]:
    # With absolute paths, since a run starts in another folder.
    fields = study.model_dump(mode="json", exclude_defaults=True) | {"out": str(study.out.resolve())}
    if "data_dir" in fields:
        fields["data_dir"] = str(study.data_dir.resolve())
    if path := study.region_file():
        fields["region"] = str(path.resolve())
    return fields


def deployment_name(subject: Study | Site, place: str) -> str:
    """The same for one report folder in one place, so that starting again replaces the deployment."""
    folder = subject.out.resolve()
    digest = hashlib.sha256(os.fsencode(f"{place}:{folder}")).hexdigest()[:6]
    return "".join(letter if letter.isalnum() else "-" for letter in f"{folder.name}-{digest}")


def require_refreshable(subject: Study | Site) -> None:
    """Mistakes that would fail every run are refused before anything starts."""
    for study in studies_of(subject):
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
