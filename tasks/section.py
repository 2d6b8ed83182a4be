"""What a section's task returns, and how it is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from quakerate.errors import NotEnoughData
from quakerate.report.charts.layers import Chart

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Section:
    """`name` picks templates/sections/NAME.html. `results` joins the tree of results.json."""

    name: str
    results: Mapping[str, object]
    charts: Mapping[str, Chart] = field(default_factory=dict)


@dataclass(frozen=True)
class Unavailable:
    """Stands where the data could not support an analysis. Templates test `is unavailable`."""

    needs: str


def attempt(analysis: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R | Unavailable:
    try:
        return analysis(*args, **kwargs)
    except NotEnoughData as shortfall:
        return Unavailable(shortfall.needs)


def step(function: Callable[P, R]) -> Task[P, R]:
    """Declare a Prefect task. Nothing is cached: a cache key would cost more than the work, and go stale."""
    name = function.__name__.replace("_", " ")
    return task(name=name, cache_policy=NO_CACHE, persist_result=False)(function)
