"""Where the data came from and how to make the same report again."""

import platform
from importlib.metadata import version
from pathlib import Path

from quakerate.options import SELECTION_OPTIONS, command_line
from quakerate.sample.model import Sample
from quakerate.study import Study
from quakerate.tasks.section import Section, step

LIBRARIES = ("numpy", "scipy", "pandas", "shapely", "prefect")

GLOSSARY = Section("glossary", {})

_ANALYSIS_OPTIONS = ("null_rate", "prior", "level", "seed", "date_order", "continuous")


@step
def method_section(sample: Sample, study: Study) -> Section:
    # A report gets passed on, so it names files without their folders.
    public = study.model_copy(update={"region": study.region and Path(study.region).name})
    run = {
        "origins": sample.catalog.origins,
        "coverage": sample.catalog.coverage,
        "smallest_magnitude": sample.catalog.events["mag"].min(),
        "command": command_line(public, "report", (*SELECTION_OPTIONS, *_ANALYSIS_OPTIONS)),
        "refresh_command": command_line(public, "refresh", SELECTION_OPTIONS),
        "versions": {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
    }
    return Section("method", {"run": run})
