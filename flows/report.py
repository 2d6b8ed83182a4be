"""The report flow: source, catalog, sample, results, page."""

import logging

from quakerate.catalog.model import Catalog
from quakerate.catalog.usgs.store import Store
from quakerate.findings.model import analyse
from quakerate.flows.server.engine import flow
from quakerate.report import outputs
from quakerate.site import name_of
from quakerate.study import Study
from quakerate.tasks.analyses import as_task
from quakerate.tasks.catalog import load_catalog, select_events
from quakerate.tasks.publish import Published, publish_report
from quakerate.tasks.step import unsearched

progress = logging.getLogger("quakerate.progress")


@flow
def report(study: Study) -> Published:
    """Write the report with no network: from the study's files, else a stored catalog, else the sample."""
    outputs.prepare(study.out, study.input)
    progress.info("Reading the catalog")
    return build_report(study, *load_catalog(study))


def build_report(study: Study, catalog: Catalog, store: Store | None) -> Published:
    """Call this inside a flow. `store` is the study's own, and is published with the report."""
    sample = select_events(catalog, study)
    whose = f"{name}: " if (name := name_of(study)) else ""
    progress.info(f"{whose}Analysing {len(sample.events):,} earthquakes")
    findings = analyse(sample, history=store.history if store else None, start=as_task)
    progress.info(f"{whose}Writing the report")
    return publish_report(unsearched(findings), study.out, store)
