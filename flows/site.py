"""The flows of a site: each study as a subflow, and then one overview and one message for all."""

import ctypes
import gc
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import lru_cache, partial
from typing import Any, NoReturn

from quakerate.alerts.sightings import Sighting
from quakerate.alerts.telling import Told, keep_feed
from quakerate.catalog.scope import Scope
from quakerate.catalog.usgs.sharing import joint_scopes
from quakerate.errors import QuakerateError, cause_of
from quakerate.flows.refresh import refresh_from, require_no_files
from quakerate.flows.report import build_report
from quakerate.flows.server.engine import flow
from quakerate.report import outputs
from quakerate.site import NamedStudy, Site
from quakerate.tasks.catalog import fetch_catalog, load_catalog
from quakerate.tasks.notify import notify
from quakerate.tasks.publish import Outcome, Published, PublishedSite, publish_overview
from quakerate.tasks.step import unsearched

progress = logging.getLogger("quakerate.progress")

# One study's arrays are worked on while another holds the interpreter. More would add memory and no speed.
STUDIES_AT_ONCE = min(2, os.cpu_count() or 1)
CATALOGS_KEPT = 4

Build = Callable[[NamedStudy], Published]


class StudiesFailed(QuakerateError):
    """Raised once the other studies, the overview and the alerts are done."""

    def __init__(self, published: PublishedSite) -> None:
        super().__init__(published)
        self.published = published

    def __str__(self) -> str:
        by_cause: dict[str, list[str]] = {}
        for study in self.published.studies:
            if study.failure:
                by_cause.setdefault(study.failure, []).append(study.name)
        count = sum(map(len, by_cause.values()))
        causes = " ".join(f"{', '.join(names)}: {cause}" for cause, names in by_cause.items())
        return f"{count} of {len(self.published.studies)} studies failed. {causes}"


@flow
def report_site(site: Site) -> PublishedSite:
    """Write each study's report and the overview, with no network. Files and stores are read once."""
    outputs.prepare(site.out)
    turn, remembered = threading.Lock(), lru_cache(CATALOGS_KEPT)(lambda read, *a, **k: read(*a, **k))

    def once(*args: Any, **kwargs: Any) -> Any:
        with turn:
            return remembered(*args, **kwargs)

    def build(study: NamedStudy) -> Published:
        return build_report(study, *load_catalog(study, once))

    by_source = sorted(site.studies, key=lambda study: study.input)
    outcomes = _run_all(site, ((study, build) for study in by_source))
    return _finish(site, outcomes, lambda failures: keep_feed(site))


@flow
def refresh_site(site: Site, full: bool = False, accept_removals: bool = False) -> PublishedSite:
    """Update the catalogs that the studies share, write their reports and the overview, and send alerts."""
    outputs.prepare(site.out)
    sightings: dict[str, Sighting] = {}

    def builds() -> Iterator[tuple[NamedStudy, Build]]:
        """One download at a time, while the studies of the last are analysed."""
        scopes: dict[NamedStudy, Scope] = {}
        for study in site.studies:
            try:
                require_no_files(study)
                scopes[study] = study.scope()
            except QuakerateError as error:
                yield study, partial(_fail, error)
        for studies, scope in _downloads(scopes):
            try:
                where = studies[0].data_dir, studies[0].usgs_url
                shared = fetch_catalog(*where, scope, full=full, accept_removals=accept_removals)
                build: Build = partial(refresh_from, shared, sightings=sightings)
            except Exception as error:
                build = partial(_fail, error)
            yield from ((study, build) for study in studies)

    return _finish(site, _run_all(site, builds()), partial(notify, site, unsearched(sightings)))


@flow
def site_study(study: NamedStudy, build: Callable[[], Published]) -> Outcome:
    """It returns only words, so that its findings are freed before the next study starts."""
    published = build()
    return Outcome(study.name, published.page, tuple(published.findings.summary()))


def _downloads(scopes: dict[NamedStudy, Scope]) -> Iterator[tuple[list[NamedStudy], Scope]]:
    for source in dict.fromkeys((study.data_dir, study.usgs_url) for study in scopes):
        studies = [study for study in scopes if (study.data_dir, study.usgs_url) == source]
        joints = joint_scopes(scopes[study] for study in studies)
        for joint in dict.fromkeys(joints.values()):
            yield [study for study in studies if joints[scopes[study]] == joint], joint


def _fail(error: Exception, study: NamedStudy) -> NoReturn:
    """So that a study whose download failed has a failed run of its own."""
    raise error


def _run_all(site: Site, builds: Iterable[tuple[NamedStudy, Build]]) -> tuple[Outcome, ...]:
    pool = ThreadPoolExecutor(STUDIES_AT_ONCE)
    try:
        # Prefect knows a subflow by the context that it is called in.
        runs = {
            study.name: pool.submit(copy_context().run, _run, site, study, build) for study, build in builds
        }
        return tuple(runs[study.name].result() for study in site.studies)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait


def _run(site: Site, study: NamedStudy, build: Build) -> Outcome:
    def in_its_folder() -> Published:
        site.require_own_folder(study)
        outputs.prepare(study.out, study.input)
        return build(study)

    try:
        return site_study.with_options(flow_run_name=study.name)(study, in_its_folder)
    except Exception as error:
        progress.info(f"{study.name}: Failed")
        return Outcome(study.name, failure=cause_of(error))
    finally:
        _release_memory()


def _release_memory() -> None:
    gc.collect()  # Prefect's records of a run hold its results, and each other
    # glibc keeps what each thread has freed, which over many studies adds up. Other systems lack the call.
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _finish(
    site: Site, outcomes: tuple[Outcome, ...], tell: Callable[[dict[str, str]], Told]
) -> PublishedSite:
    failures = {each.name: each.failure for each in outcomes if each.failure}
    try:
        page = publish_overview(site, list(failures))
    finally:
        told = tell(failures)
    published = PublishedSite(page, outcomes, told)
    if failures:
        raise StudiesFailed(published)
    return published
