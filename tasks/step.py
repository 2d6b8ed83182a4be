"""How a task is declared."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import opaque

P = ParamSpec("P")
R = TypeVar("R")


def step(function: Callable[P, R]) -> Task[P, R]:
    """Nothing is cached: a cache key would cost more than the work, and go stale."""
    name = function.__name__.replace("_", " ")
    return task(name=name, cache_policy=NO_CACHE, persist_result=False)(function)


def unsearched(value: R) -> R:
    """Tell Prefect not to search a large argument for futures, which takes seconds."""
    return cast(R, opaque(value))
