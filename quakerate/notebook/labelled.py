"""One wrapper, which lets an analysis of plain arrays take a Sample or columns of datetimes."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import wraps
from textwrap import fill
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.catalog.model import Catalog
from quakerate.core import Floats, Ints
from quakerate.errors import InputError
from quakerate.notebook.arguments import getters, require_complete
from quakerate.notebook.dates import TIME_PARAMETERS, from_dates, holds, is_dated
from quakerate.sample.model import DAY, Sample

P = ParamSpec("P")
R = TypeVar("R", covariant=True)

# A sample was cut to these, so other values would describe other data.
_OF_THE_DATA = ("window_days", "min_magnitude", "longitude", "latitude")
_ALIASES = {"ArrayLike | None": ArrayLike | None, "ArrayLike": ArrayLike, "Floats": Floats, "Ints": Ints}


class Labelled(Protocol[P, R]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(
        self,
        data: "Sample | pd.Series[Any] | pd.DatetimeIndex | np.ndarray | Sequence[date]",
        /,
        *columns: ArrayLike,
        **options: Any,
    ) -> R: ...


class _Verbatim(str):
    """A signature shows this without quotes."""

    __repr__ = str.__str__


def labelled(analysis: Callable[P, R]) -> Labelled[P, R]:
    name, parameters = analysis.__name__, inspect.signature(analysis).parameters
    first = next(iter(parameters))
    positional = [key for key, each in parameters.items() if each.kind is not each.KEYWORD_ONLY]
    from_sample = {key: get for key, get in getters(name).items() if key in parameters}
    takes_dates = first in (*TIME_PARAMETERS, "gaps")
    call = cast(Callable[..., R], analysis)

    @wraps(analysis)
    def wrapper(*args: Any, **options: Any) -> R:
        given = dict(zip(positional, args, strict=False)) | options
        if len(given) < len(args) + len(options):  # too many, or one twice: Python has the words for it
            return call(*args, **options)
        data = given.get(first)
        if isinstance(data, Sample):
            del given[first]
            if fixed := [key for key in given if key in positional or key in _OF_THE_DATA]:
                raise InputError(f"A Sample has its own {fixed[0]}. Select another sample, or pass arrays.")
            require_complete(name, data)
            if "level" in given:  # which the earlier results that it takes must share
                data = replace(data, study=data.study.model_copy(update={"level": given["level"]}))
            given |= {key: get(data) for key, get in from_sample.items() if key not in given}
        elif isinstance(data, Catalog | pd.DataFrame):
            raise InputError(f"{name} takes a Sample or columns, not a {type(data).__name__}. See `select`.")
        elif takes_dates and is_dated(data):
            given = from_dates(name, parameters, given)
        elif first == "gaps" and holds(data, "timedelta64", "timedelta"):
            given[first] = np.asarray(pd.TimedeltaIndex(given[first]) / DAY)
        elif takes_dates and holds(data, "string"):
            raise InputError("These times are text. Convert them with pandas.to_datetime.")
        return call(**given)

    shown = dict(short_signature(analysis).parameters)
    for key in from_sample.keys() - {first}:
        if shown[key].default is inspect.Parameter.empty:
            shown[key] = shown[key].replace(default=_Verbatim("..."))
    kinds = "Sample | Datetimes | ArrayLike" if takes_dates else "Sample | ArrayLike"
    shown[first] = shown[first].replace(annotation=_Verbatim(kinds))
    usage = f"A Sample, passed alone, supplies {', '.join(key for key in parameters if key in from_sample)}, "
    usage += "as in the report. Arrays need each argument that shows `...`."
    if first in TIME_PARAMETERS and {"window_days", "end"} & parameters.keys():
        for key in ("start", "end"):
            edge = inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None)
            shown.setdefault(key, edge.replace(annotation=_Verbatim("date | str | None")))
        usage += " With datetimes, `start` and `end` are the window's dates: by default, the first and last."
    vars(wrapper)["__signature__"] = short_signature(analysis).replace(parameters=list(shown.values()))
    wrapper.__doc__ = f"{inspect.getdoc(analysis) or ''}\n\n{fill(usage, 100)}".lstrip()
    wrapper.__module__ = "quakerate"  # where pickle finds it
    return cast(Labelled[P, R], wrapper)


def shorten_signatures(public: Iterable[Callable[..., object]]) -> None:
    for function in filter(inspect.isfunction, public):
        vars(function).setdefault("__signature__", short_signature(function))


def short_signature(function: Callable[..., object]) -> inspect.Signature:
    """With types as the source names them: at run time, `ArrayLike` alone fills five lines."""

    def short(annotation: object) -> _Verbatim:
        text = inspect.formatannotation(annotation)
        for name, alias in _ALIASES.items():
            text = text.replace(inspect.formatannotation(alias), name)
        return _Verbatim(re.sub(r"\b(?:[a-z_]\w*\.)+", "", text))

    full = inspect.signature(function)
    return full.replace(
        parameters=[each.replace(annotation=short(each.annotation)) for each in full.parameters.values()],
        return_annotation=short(full.return_annotation),
    )
