"""The events: where and when."""

from quakerate.findings.model import Findings
from quakerate.report.charts.events import epicentres, timeline
from quakerate.report.charts.layers import Chart, Colour
from quakerate.report.charts.running_count import running_counts


def charts(findings: Findings) -> dict[str, Chart]:
    sample = findings.analysed
    cumulative = running_counts(sample, [(sample.days, Colour.DATA, "Observed")], noun="Events", steady=True)
    drawn = {"timeline": timeline(sample), "cumulative": cumulative}
    return drawn | ({"map": epicentres(sample, findings.data.outside)} if sample.has_locations else {})
