"""Declaring a flow, and doing a run that the server has scheduled."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID

from prefect import Flow
from prefect.flow_engine import load_flow_run, run_flow_sync
from prefect.task_runners import ThreadPoolTaskRunner

from quakerate.flows.server.connection import connected
from quakerate.flows.server.settings import configured_url

P = ParamSpec("P")
R = TypeVar("R")


class _PrivateFlow(Flow[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # With no server configured, Prefect would start one on the user's database, with no password.
        with nullcontext() if configured_url() else connected():
            return super().__call__(*args, **kwargs)


def flow(function: Callable[P, R]) -> Flow[P, R]:
    # Few threads, since tasks share the interpreter: more would add memory and no speed.
    threads: Any = ThreadPoolTaskRunner(max_workers=2)
    name = f"quakerate-{function.__name__.replace('_', '-')}"
    return _PrivateFlow(function, name=name, persist_result=False, task_runner=threads)


def execute(flow: Flow[Any, R], run_id: UUID) -> R:
    """Prefect's public ways give no result, and run any code that the server's users name."""
    run = load_flow_run(run_id)
    return cast(R, run_flow_sync(flow, flow_run=run, parameters=run.parameters))
