"""What stands in for an analysis that the data cannot support."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec, TypeVar

from quakerate.errors import NotEnoughData

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Unavailable:
    """`needs` completes the sentence "This analysis needs ..."."""

    needs: str


def attempt(analysis: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R | Unavailable:
    try:
        return analysis(*args, **kwargs)
    except NotEnoughData as shortfall:
        return Unavailable(shortfall.needs)


def optional(analysis: Callable[P, R]) -> Callable[P, R | Unavailable]:
    """Marks an analysis that the rest can go on without."""
    return wraps(analysis)(lambda *args, **kwargs: attempt(analysis, *args, **kwargs))


def needed(result: R | Unavailable, purpose: str = "") -> R:
    """An earlier result, without which the calling analysis is unavailable too."""
    if isinstance(result, Unavailable):
        raise NotEnoughData(purpose + result.needs)
    return result


def if_available(result: R | Unavailable) -> R | None:
    return None if isinstance(result, Unavailable) else result
