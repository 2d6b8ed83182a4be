"""Does Gutenberg and Richter's law give the right chance that a sequence outdoes its largest earthquake?

    python benchmarks/swarm_sizes.py

Each week, the world's M4.5+ events of the last ten days are grouped around their largest. The law is told how
many events the next week had, so only their sizes are on trial. One sequence can count in several weeks.
"""

import numpy as np
from harness import CATALOGS

import quakerate as qr
from quakerate.seismicity.magnitudes.law import B_DEVIATION, USUAL_B
from quakerate.seismicity.space_time.history import on_globe

THRESHOLD, STEP = 4.5, 0.1
PAST_DAYS, WEEK = 10, 7
RADIUS_KM, FEWEST_EVENTS = 50, 10


def sequences(days, sizes, points):
    """The magnitudes of each one's last days, and of its next week."""
    for day in np.arange(PAST_DAYS, days[-1] - WEEK, WEEK):
        first, now, last = np.searchsorted(days, [day - PAST_DAYS, day, day + WEEK])
        free = np.ones(now - first, bool)
        for leader in first + np.argsort(-sizes[first:now], kind="stable"):
            if free[leader - first]:
                km = np.linalg.norm(points[first:last] - points[leader], axis=1)
                free &= km[: now - first] > (150 if sizes[leader] < 7 else 600)
                past, later = np.split(np.where(km < RADIUS_KM, sizes[first:last], np.nan), [now - first])
                if np.isfinite(past).sum() >= FEWEST_EVENTS and np.nanmax(past) == sizes[leader]:
                    yield past[np.isfinite(past)], later[np.isfinite(later)]


def judged(past, later):
    """The larger events that the law expected so far; its chance of one next week; and whether one came."""
    prior = B_DEVIATION**-2
    b = (past.size + prior) / (prior / USUAL_B + np.log(10) * (past - THRESHOLD + STEP / 2).sum())
    share = 10 ** (-b * (past.max() + STEP - THRESHOLD))
    return past.size * share, 1 - (1 - share) ** later.size, (later > past.max()).any()


def main():
    events = qr.read_catalog(CATALOGS / "world").events.sort_values("time")
    events = events[events["mag"] >= THRESHOLD]
    days = (events["time"] - events["time"].iloc[0]).dt.total_seconds().to_numpy() / 86_400
    points = on_globe(events["longitude"], events["latitude"]).T
    found = sequences(days, events["mag"].to_numpy(), points)
    so_far, chance, came = np.transpose([judged(*each) for each in found])
    print("| Larger ones expected so far | Weeks | Expected to have a larger one | Had one |")
    for low, high in (0, 1), (1, 3), (3, np.inf):
        rows = (low <= so_far) & (so_far < high)
        print(f"| {low} to {high} | {rows.sum()} | {chance[rows].sum():.1f} | {came[rows].sum():.0f} |")


if __name__ == "__main__":
    main()
