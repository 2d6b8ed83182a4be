"""Running a deployment's due runs, one at a time.

Prefect's own runner would work through every missed run, and gives up when its server is away for long.
"""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from httpx import HTTPError
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.responses import FlowRunResponse, SetStateStatus
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed, Pending

from quakerate.flows.server.children import start_child
from quakerate.flows.server.private import PrivateServer

POLL_SECONDS = 5.0
# A run that hangs must not hold up all that follow. A first download resumes in the next.
LONGEST_RUN_SECONDS = 6 * 3600.0


def superseded(due: Sequence[FlowRunResponse]) -> list[FlowRunResponse]:
    """Of runs that are due together, one refresh does for all. Those asked for by hand are never dropped."""
    scheduled = [run for run in due if run.auto_scheduled]
    return scheduled if len(scheduled) < len(due) else scheduled[:-1]


@dataclass(frozen=True)
class Runner:
    client: SyncPrefectClient
    deployment_id: UUID
    own: PrivateServer | None
    is_site: bool

    def claim(self) -> UUID | None:
        """The run to do now, if any."""
        while missed := superseded(due := self._due()):
            for run in missed:
                why = "Another refresh was due at the same time."
                self.client.set_flow_run_state(run.id, Cancelled(name="Skipped", message=why), force=True)
        if due and self.client.set_flow_run_state(due[0].id, Pending()).status == SetStateStatus.ACCEPT:
            return due[0].id
        return None

    def execute(self, run_id: UUID, *, show_progress: bool) -> str:
        """How it ended. It has a process of its own, so that neither its crash nor its memory outlives it."""
        arguments = ["quakerate.flows.cli.scheduled_run", str(run_id), *["--progress"] * show_progress]
        arguments += ["--site"] * self.is_site
        if self.own:
            settings = {"PREFECT_API_URL": self.own.url(), "PREFECT_API_AUTH_STRING": self.own.secret}
        else:
            settings = get_current_settings().to_environment_variables(exclude_unset=True)
        with start_child(*arguments, settings=settings, home=self.own.history if self.own else None) as child:
            try:
                stopped = self._watch(child, run_id)
            finally:
                # The store and the outputs are whole at every moment, so there is nothing to wait for.
                child.kill()
            said = child.communicate()[0].strip()
        return stopped or said or f"Crashed: The run's process ended with status {child.returncode}."

    def close_unfinished(self, message: str) -> None:
        """Runs whose process is gone would otherwise show as running for ever."""
        self._close({"deployment_id": {"any_": [self.deployment_id]}}, message)

    def _close(self, chosen: dict[str, Any], message: str) -> None:
        unfinished = chosen | {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
        for run in self.client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished)):
            if self.is_site:
                self._close({"parent_flow_run_id": {"any_": [run.id]}}, message)
            final = Cancelled if run.state and run.state.is_cancelling() else Crashed
            self.client.set_flow_run_state(run.id, final(message=message), force=True)

    def _due(self) -> list[FlowRunResponse]:
        """Oldest first."""
        return self.client.get_scheduled_flow_runs_for_deployments([self.deployment_id], datetime.now(UTC))

    def _watch(self, child: subprocess.Popen[str], run_id: UUID) -> str | None:
        """Wait for the child, or for a reason to stop it."""
        deadline = time.monotonic() + LONGEST_RUN_SECONDS
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
                return None
            if self._is_cancelled(run_id):
                return "Cancelled: The run was cancelled in Prefect."
        return f"Crashed: The run was stopped after {LONGEST_RUN_SECONDS / 3600:g} hours."

    def _is_cancelled(self, run_id: UUID) -> bool:
        try:
            state = self.client.read_flow_run(run_id).state
        except ObjectNotFound:
            return True
        except HTTPError:  # the server may be back before the run needs it
            return False
        return state is not None and (state.is_cancelling() or state.is_cancelled())
