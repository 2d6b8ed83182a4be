"""The refresh flow: bring the stored catalog up to date, write the report, and tell what is news."""

from dataclasses import replace

from quakerate.alerts.sightings import Sighting, sight, with_outlook
from quakerate.catalog.usgs.store import Store
from quakerate.errors import InputError, QuakerateError, cause_of
from quakerate.flows.report import build_report
from quakerate.flows.server.engine import flow
from quakerate.report import outputs
from quakerate.sample.study_store import keep_spare, next_store
from quakerate.study import Study
from quakerate.tasks.catalog import fetch_catalog, look_up_event
from quakerate.tasks.notify import notify
from quakerate.tasks.publish import Published
from quakerate.tasks.step import unsearched


@flow
def refresh(study: Study, full: bool = False, accept_removals: bool = False) -> Published:
    """Update the stored catalog from USGS and write the report. On failure the last report stays."""
    require_no_files(study)
    outputs.prepare(study.out, study.input)
    scope, sightings = study.scope(), dict[str, Sighting]()
    try:
        if study.event:
            study = look_up_event(study, study.event)
            scope = study.scope()
        shared = fetch_catalog(
            study.data_dir, study.usgs_url, scope, full=full, accept_removals=accept_removals
        )
        published = refresh_from(shared, study, sightings)
    except Exception as error:
        try:
            for label, text in notify(study, unsearched(sightings), {"": cause_of(error)}).summary():
                error.add_note(f"{label}: {text}")
        except QuakerateError as second:
            error.add_note(str(second))
        raise
    return replace(published, told=notify(study, unsearched(sightings), {}))


def refresh_from(shared: Store, study: Study, sightings: dict[str, Sighting]) -> Published:
    """Call this inside a flow. What the study saw is in `sightings` even if its report then fails."""
    store = next_store(study, shared, refreshed=True)
    seen = sight(study, store)
    sightings[seen.name] = seen
    published = build_report(study, store.catalog(), store)
    sightings[seen.name] = with_outlook(seen, published.findings)
    keep_spare(study, store)
    return published


def require_no_files(study: Study) -> None:
    if study.input:
        raise InputError(
            "A refresh reads USGS, not files. Leave out --input, or use `quakerate report` for the files."
        )
