"""A study's limits of depth."""

import numpy as np
import pandas as pd

from quakerate.core import Bools
from quakerate.study import Study


def limits_depth(study: Study) -> bool:
    return study.min_depth is not None or study.max_depth is not None


def within_depths(events: pd.DataFrame, study: Study) -> Bools:
    """Both limits are inclusive. A row without a depth is within no limit."""
    within = np.ones(len(events), dtype=np.bool_)
    if study.min_depth is not None:
        within &= events["depth_km"].to_numpy() >= study.min_depth
    if study.max_depth is not None:
        within &= events["depth_km"].to_numpy() <= study.max_depth
    return within


def at_depths(area: str, study: Study) -> str:
    """The area's name with the limits, so that no sentence can be quoted without them."""
    least, most = study.min_depth, study.max_depth
    if least is None:
        return area if most is None else f"{area} at depths of {most:g} km or less"
    return f"{area} at depths of {least:g} " + ("km or more" if most is None else f"to {most:g} km")
