"""Doing a run that the server has scheduled."""

from typing import Any, TypeVar, cast
from uuid import UUID

from prefect import Flow
from prefect.flow_engine import load_flow_run, run_flow_sync

R = TypeVar("R")


def execute(flow: Flow[Any, R], run_id: UUID) -> R:
    """Prefect's public ways give no result, and run any code that the server's users name."""
    run = load_flow_run(run_id)
    return cast(R, run_flow_sync(flow, flow_run=run, parameters=run.parameters))
