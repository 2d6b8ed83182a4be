"""The report flow: source, catalog, sample, results, page."""

from typing import Any, TypeVar, cast

from prefect import flow
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import opaque

from quakerate import outputs
from quakerate.catalog.model import Catalog
from quakerate.catalog.usgs.store import Store
from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.flows.terminal import progress
from quakerate.sample import Sample
from quakerate.study import Study
from quakerate.tasks.catalog import load_catalog, select_events
from quakerate.tasks.publish import Published, publish_report, render_report
from quakerate.tasks.section import Section
from quakerate.tasks.sections.answer import answer_section
from quakerate.tasks.sections.backtest import backtest_section, run_backtest
from quakerate.tasks.sections.changes import changes_section
from quakerate.tasks.sections.counts import counts_section
from quakerate.tasks.sections.data import data_section
from quakerate.tasks.sections.declustering import decluster, declustering_section
from quakerate.tasks.sections.estimators import estimators_section
from quakerate.tasks.sections.etas import etas_section, fit_etas
from quakerate.tasks.sections.fit import check_fit, estimate_rate, fit_section
from quakerate.tasks.sections.forecast import forecast_section
from quakerate.tasks.sections.gap_laws import gap_laws_section
from quakerate.tasks.sections.hypotheses import hypotheses_section
from quakerate.tasks.sections.intervals import intervals_section
from quakerate.tasks.sections.magnitudes import check_completeness, magnitudes_section
from quakerate.tasks.sections.method import GLOSSARY, method_section
from quakerate.tasks.sections.precision import precision_section
from quakerate.tasks.sections.rate_change import rate_change_section
from quakerate.tasks.sections.resampling import resampling_section

T = TypeVar("T")


def threads() -> TaskRunner[Any]:
    """Few, since tasks share the interpreter: more would add memory and no speed."""
    return cast(TaskRunner[Any], ThreadPoolTaskRunner(max_workers=4))


@flow(name="quakerate-report", persist_result=False, task_runner=threads())
def report(study: Study) -> Published:
    """Write the report with no network: from the study's files, else a stored catalog, else the sample."""
    outputs.prepare(study.out, study.input)
    progress.info("Reading the catalog")
    return build_report(study, *load_catalog(study))


def build_report(study: Study, catalog: Catalog, store: Store | None) -> Published:
    """Call this inside a flow. `store` is the study's own, and is published with the report."""
    sample = select_events(catalog, study)
    progress.info(f"Analysing {len(sample.events):,} earthquakes")
    finished = analyse(sample, study, store.history if store else None)
    progress.info("Writing the report")
    return publish_report(render_report(sample, whole(finished)), study.out, store)


def analyse(sample: Sample, study: Study, history: CatalogVersions | None) -> list[Section]:
    """Every section. Results that several sections need are tasks of their own, and start first."""
    backtest = run_backtest.submit(sample)
    mainshocks = decluster.submit(sample)
    etas = fit_etas.submit(sample)
    check = check_fit.submit(sample)
    rate = estimate_rate.submit(sample)
    completeness = check_completeness.submit(sample)
    sections = [
        data_section.submit(sample),
        changes_section.submit(sample, history),
        estimators_section.submit(sample),
        precision_section.submit(sample),
        intervals_section.submit(sample),
        hypotheses_section.submit(sample),
        counts_section.submit(sample),
        gap_laws_section.submit(sample),
        method_section.submit(sample, study),
        declustering_section.submit(sample, mainshocks.result()),
        resampling_section.submit(sample, rate.result().interval),
        fit_section.submit(sample, check.result(), rate.result()),
        magnitudes_section.submit(sample, completeness.result(), mainshocks.result()),
        rate_change_section.submit(sample, mainshocks.result(), completeness.result()),
        answer_section.submit(sample, study, history, rate.result(), mainshocks.result()),
        etas_section.submit(sample, etas.result()),
        forecast_section.submit(sample, check.result(), etas.result(), backtest.result()),
        backtest_section.submit(sample, backtest.result()),
    ]
    return [*(section.result() for section in sections), GLOSSARY]


def whole(value: T) -> T:
    """Tell Prefect not to search a large argument for futures, which takes seconds."""
    return cast(T, opaque(value))
