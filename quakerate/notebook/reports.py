"""The findings and the report's files, without Prefect."""

from pathlib import Path

from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.errors import InputError
from quakerate.findings import model
from quakerate.findings.complete_part import keep_complete_part
from quakerate.findings.model import Findings
from quakerate.report import outputs
from quakerate.sample.model import Sample
from quakerate.study import at_home


def analyse(sample: Sample, *, history: CatalogVersions | None = None) -> Findings:
    """Run every analysis of the report. `history` comes from `find_catalog`."""
    return model.analyse(_sample_of(sample), history=history)


def complete_part(sample: Sample) -> Sample:
    """The years and magnitudes in which the catalog is complete: the sample that `analyse` works on."""
    return keep_complete_part(_sample_of(sample))[0]


def write_report(findings: Findings | Sample, folder: str | Path | None = None) -> Path:
    """Write index.html and the files beside it, by default to the study's `out`. Returns the page."""
    from quakerate.report.files import render  # which imports Jinja

    study = _sample_of(findings).study
    out = study.out if folder is None else at_home(folder)
    outputs.prepare(out, study.input)
    outputs.publish(out, render(findings_of(findings)))
    return (out / "index.html").resolve()


def findings_of(data: Findings | Sample) -> Findings:
    return data if isinstance(data, Findings) else analyse(data)


def _sample_of(data: object) -> Sample:
    if isinstance(data, Findings):
        return data.analysed
    if not isinstance(data, Sample):
        raise InputError(
            f"Expected a Sample, not a {type(data).__name__}. `select` makes one from a Catalog, and "
            "`subset` from filtered rows. For a DataFrame from elsewhere, start with `catalog_from_frame`."
        )
    return data
