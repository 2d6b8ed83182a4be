"""The events: where and when."""

from quakerate.findings.latest import RECENT_DAYS
from quakerate.findings.model import Findings
from quakerate.report.charts.basemap import base_map, study_view
from quakerate.report.charts.events import MAX_DRAWN, DotSizes, Epicentres, thinned, thinning_remark, timeline
from quakerate.report.charts.layers import Chart, Colour
from quakerate.report.charts.makeup import makeup_charts
from quakerate.report.charts.running_count import running_counts


def charts(findings: Findings) -> dict[str, Chart]:
    sample = findings.analysed
    cumulative = running_counts(sample, [(sample.days, Colour.DATA, "Observed")], noun="Events", steady=True)
    drawn = {"timeline": timeline(sample), "cumulative": cumulative} | makeup_charts(findings.makeup)
    return drawn | ({"map": _map(findings)} if sample.has_locations else {})


def _map(findings: Findings) -> Chart:
    sample, outside = findings.analysed, findings.data.outside
    events, view = sample.events, study_view(sample)
    draw = Epicentres(view, DotSizes.of(events, sample), sample.timezone)
    recent = (events["days"] >= sample.window_days - RECENT_DAYS) & (sample.window_days > 2 * RECENT_DAYS)
    rings, pins = draw.largest(events, count=5, year=sample.window_days > 366)
    # Both parts share the limit, so that the recent one is not drawn the denser.
    drawn = thinned(events.assign(recent=recent))
    layers = (
        draw.dots(
            outside,
            colour=Colour.OUTSIDE,
            label="Just outside, not counted",
            opacity=0.3,
            limit=MAX_DRAWN // 3,
        ),
        draw.dots(drawn[~drawn["recent"]], colour=Colour.DATA, label="In the study", opacity=0.6),
        draw.dots(
            drawn[drawn["recent"]],
            colour=Colour.SELECTED,
            label=f"In its last {RECENT_DAYS} days",
            opacity=0.9,
        ),
        rings,
    )
    return draw.keyed(
        base_map(view, *layers, boundary=sample.region, pins=pins, remark=thinning_remark(events))
    )
