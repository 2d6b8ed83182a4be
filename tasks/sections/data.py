"""The events: where, when, how large, and what was left out."""

from quakerate.catalog.named_events import largest, listed
from quakerate.catalog.overview import calendar, just_outside, likely_duplicates
from quakerate.sample import Sample
from quakerate.tasks.charts import Axis, Chart, Colour, chart
from quakerate.tasks.event_charts import MAX_DRAWN, epicentres, timeline
from quakerate.tasks.running_count import running_count, steady_count
from quakerate.tasks.section import Section, step

LISTED = 10


@step
def data_section(sample: Sample) -> Section:
    events, outside, periods = sample.events, just_outside(sample), calendar(sample.window)
    first, second = likely_duplicates(events)
    counts = [
        {"label": label, "count": count, "partial": partial}
        for label, count, partial in zip(
            periods.labels, periods.count(sample.days), periods.partial, strict=True
        )
    ]
    results = {
        "rows_read": len(events) + sum(sample.removed.values()),
        "removed": sample.removed,
        "adjustments": sample.adjustments,
        "warnings": sample.catalog.warnings,
        "notes": sample.catalog.notes,
        "n_disputed": events["disputed"].sum() if "disputed" in events else 0,
        "n_drawn": min(len(events), MAX_DRAWN),
        "largest": largest(events, LISTED),
        "outside": {"n_events": len(outside), "largest": largest(outside, 3)},
        "duplicates": {
            "n_pairs": len(first),
            "pairs": list(
                zip(listed(events.iloc[first[:LISTED]]), listed(events.iloc[second[:LISTED]]), strict=True)
            ),
        },
        "calendar": {"unit": periods.unit, "periods": counts},
    }
    charts = {"timeline": timeline(sample), "cumulative": _cumulative(sample)}
    if sample.has_locations:
        charts["map"] = epicentres(sample, outside)
    return Section("data", {"data": results}, charts)


def _cumulative(sample: Sample) -> Chart:
    return chart(
        steady_count(sample, len(sample.events)),
        running_count(sample, sample.days, colour=Colour.DATA, label="Observed"),
        x=Axis("Date (UTC)", time=True),
        y=Axis("Events so far", whole=True),
    )
