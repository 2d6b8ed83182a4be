"""The events: where and when."""

from quakerate.findings.model import Findings
from quakerate.report.charts.events import epicentres, timeline
from quakerate.report.charts.layers import Axis, Chart, Colour, chart
from quakerate.report.charts.running_count import running_count, steady_count


def charts(findings: Findings) -> dict[str, Chart]:
    sample = findings.analysed
    cumulative = chart(
        steady_count(sample, len(sample.events)),
        running_count(sample, sample.days, colour=Colour.DATA, label="Observed"),
        x=Axis("Date (UTC)", time=True),
        y=Axis("Events so far", whole=True),
    )
    drawn = {"timeline": timeline(sample), "cumulative": cumulative}
    return drawn | ({"map": epicentres(sample, findings.data.outside)} if sample.has_locations else {})
