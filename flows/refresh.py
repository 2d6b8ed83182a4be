"""The refresh flow: bring the stored catalog up to date, then write the report."""

from quakerate.errors import InputError
from quakerate.flows.report import build_report
from quakerate.flows.server.engine import flow
from quakerate.report import outputs
from quakerate.sample.study_store import keep_spare
from quakerate.study import Study
from quakerate.tasks.catalog import fetch_catalog
from quakerate.tasks.publish import Published


@flow
def refresh(study: Study, full: bool = False, accept_removals: bool = False) -> Published:
    """Update the stored catalog from USGS and write the report. On failure the last report stays."""
    require_no_files(study)
    outputs.prepare(study.out, study.input)
    store = fetch_catalog(study, full=full, accept_removals=accept_removals)
    published = build_report(study, store.catalog(), store)
    keep_spare(study, store)
    return published


def require_no_files(study: Study) -> None:
    if study.input:
        raise InputError(
            "A refresh reads USGS, not files. Leave out --input, or use `quakerate report` for the files."
        )
