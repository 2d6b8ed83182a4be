"""Every warning and adjustment that a reader of the answers must know of."""

from quakerate.core import Notice
from quakerate.findings import wording as say
from quakerate.findings.wiring import Results
from quakerate.sample.model import Sample


def notices(sample: Sample, results: Results) -> tuple[Notice, ...]:
    found = [*sample.adjustments, *sample.warnings]
    if results.source.kind == "sample":
        text = f"This is a sample, from 2020 only. For the full catalog, run `{results.run.refresh_command}`."
        found.insert(0, Notice("sample", text))
    if results.history and (before := results.history.counted_before):
        since = (
            f"from {say.edge(before.start, sample.timezone)} on" if before.start else "in the whole window"
        )
        text = (
            f"The last report's data were judged complete for {say.magnitude(before.min_magnitude)} or more "
            f"{since}, so its figures do not compare with these. "
            "The changes and past rates here use this report's threshold and start."
        )
        found.append(Notice("completeness_changed", text))
    if not sample.order_known:
        text = "Events of one recorded time have no known order, which weakens the model of aftershocks."
        found.append(Notice("order_unknown", text))
    return tuple(found)
