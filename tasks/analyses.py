"""Each analysis as a task."""

from collections.abc import Callable

from prefect import Task

from quakerate.tasks.step import P, R, step, unsearched


def as_task(analysis: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], R]:
    """A `Start` for `analyse`, to use inside a flow."""
    task: Task[..., R] = step(analysis)
    return task.submit(*map(unsearched, args), **kwargs).result
