"""The commands. This imports little until a command runs, so that help and mistakes answer at once."""

import gc
import inspect
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from quakerate import __version__
from quakerate._prefect_env import tune_libraries
from quakerate.errors import InputError, QuakerateError, cause_of
from quakerate.flows.cli.terminal import printable, say

if TYPE_CHECKING:
    from quakerate.flows.server.timetable import Timetable
    from quakerate.site import Site
    from quakerate.study import Study

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

# Each field of Study: its placeholder and help. Study checks the values.
_STUDY_OPTIONS = {
    "region": (
        "NAME|FILE",
        "A country, US state or county, california-relm, all, or a GeoJSON file. Default california.",
    ),
    "bbox": ("W,S,E,N", "A box in degrees, in place of --region; 170,-25,-170,-10 crosses 180°."),
    "circle": ("LAT,LON,KM", "A circle, in place of --region."),
    "near": ("TOWN", "The area around a town, in place of --region."),
    "radius": ("KM", "The distance from that town. Default 100."),
    "event": ("ID", "Lead with this earthquake. Without an area, the study is a circle around it."),
    "title": ("TEXT", "What the report calls the area, as in 'Earthquakes in TEXT'."),
    "min_magnitude": ("M", "The smallest magnitude that counts. Default 3.5."),
    "min_depth": ("KM", "The least depth that counts."),
    "max_depth": ("KM", "The greatest depth that counts."),
    "start": ("DATE", "Inclusive: a date in UTC, today or -30d. Default 2000-01-01, or the files' start."),
    "end": ("DATE", "Exclusive, and read as --start is. Default now, or where the files end."),
    "timezone": ("ZONE", "Of the times shown, and of a schedule: America/Los_Angeles. Default UTC."),
    "null_rate": ("RATE", "A claimed rate to test, in events a day."),
    "prior": ("SHAPE,RATE", "The Gamma prior for the rate a day."),
    "level": ("LEVEL", "The level of intervals and tests. Default 0.95."),
    "seed": ("N", "The seed of all simulations."),
    "input": ("FILE", "A catalog file, or a folder of them. Repeat it for more."),
    "date_order": ("dmy|mdy", "How to read dates such as 01/02/2020 in the files."),
    "column": ("FIELD=HEADING", "Names a column of the files, such as mag=Magnitud. Repeat it for more."),
    "continuous": (None, "Take a long stretch with no rows in the files as observed and quiet."),
    "csep": (None, "Also write the coming week's forecast as files that pyCSEP loads."),
    "out": ("DIR", "Where the report goes. Default report/."),
    "data_dir": ("DIR", "Where downloaded catalogs are kept. Default: your data folder."),
    "usgs_url": ("URL", "The event service's base URL. Default: USGS's."),
    "alert_magnitude": ("M", "A refresh tells of new earthquakes from this size. Default 5."),
    "site_url": ("URL", "Where --out is published, so that alerts can link to it."),
    "config": ("FILE", "A TOML file whose keys are named as these options. It may hold several studies."),
}
_NOT_TEXT: dict[str, Any] = {
    "input": list[str],
    "column": list[str],
    "continuous": bool,
    "csep": bool,
    "config": Path,
}

DAILY = "0 6 * * *"
Cron = Annotated[str, Option("--cron", metavar="CRON", help="When to refresh.")]


def study_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command with the study's options in place of its first parameter."""
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                _NOT_TEXT.get(name, str) | None,
                Option("--" + name.replace("_", "-"), metavar=placeholder, help=text),
            ],
        )
        for name, (placeholder, text) in _STUDY_OPTIONS.items()
    ]
    shared.append(inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context))
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(context: typer.Context, config: Path | None, **values: Any) -> None:
        from quakerate.flows.server.settings import require_readable_settings
        from quakerate.options import load_study

        if context.args:  # as from --input *.csv, which the shell spreads out
            raise InputError(
                f"{context.args[0]} belongs to no option. Put --input before each file, or give their "
                "folder. Put quotes around a value with spaces."
            )
        options = {name: values.pop(name) for name in _STUDY_OPTIONS if name in values}
        require_readable_settings()
        tune_libraries()
        command(load_study(options, config), **values)

    run.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return app.command(context_settings={"allow_extra_args": True})(run)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"quakerate {__version__}")
        raise typer.Exit


@app.callback()
def _quakerate(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """How often do earthquakes happen here, how sure are we, has that changed, and what comes next?"""


@study_command
def report(subject: "Study | Site") -> None:
    """Write the report, with no network.

    It reads the --input files, else the stored catalog, else the bundled sample of 2020.
    """
    from quakerate.flows.cli.once import run_once

    run_once(subject)


@study_command
def refresh(
    subject: "Study | Site",
    *,
    full: Annotated[bool, Option("--full", help="List the whole catalog again.")] = False,
    accept_removals: Annotated[
        bool, Option("--accept-removals", help="Go on even if many stored events are no longer listed.")
    ] = False,
) -> None:
    """Bring the stored catalog up to date from USGS, then write the report."""
    from quakerate.flows.cli.once import run_once

    run_once(subject, refresh_with={"full": full, "accept_removals": accept_removals})


@study_command
def serve(
    subject: "Study | Site",
    *,
    cron: Cron = DAILY,
    port: Annotated[
        int | None, Option(min=1, max=65535, metavar="N", help="Of Prefect's server and UI. Default 4200.")
    ] = None,
) -> None:
    """Refresh now, and then on a schedule until stopped."""
    timetable = _timetable(cron, subject.timezone)
    from quakerate.flows.schedule.serve import serve

    serve(subject, timetable, port=port, say=say)


@study_command
def deploy(
    subject: "Study | Site",
    *,
    work_pool: Annotated[str, Option(metavar="NAME", help="The work pool whose workers run the refreshes.")],
    cron: Cron = DAILY,
) -> None:
    """Schedule the refresh on a work pool of your own Prefect server."""
    timetable = _timetable(cron, subject.timezone)
    from quakerate.flows.schedule.deployment import deploy
    from quakerate.flows.server.timetable import shown

    name = deploy(subject, timetable, work_pool=work_pool)
    say(f"Deployed {name}; its first run is due at {shown(timetable.next_time())}.")
    say(f"Its workers write the report to {subject.out.resolve()}")
    say("They send alerts to the addresses in their own QUAKERATE_NOTIFY.")
    say(f"To run it now:  prefect deployment run '{name}'")


@app.command()
def notify(
    test: Annotated[bool, Option("--test", help="Send a trial message to each address.")] = False,
) -> None:
    """Try the addresses in QUAKERATE_NOTIFY, to which a refresh sends its alerts."""
    from quakerate.alerts.addresses import send_trial

    if not test:
        raise InputError("Add --test to send a trial. Alerts themselves are sent by `quakerate refresh`.")
    send_trial(say)


def _timetable(cron: str, timezone: str) -> "Timetable":
    from quakerate.flows.server.settings import configured_url

    gc.disable()  # imports make millions of objects and almost no garbage
    configured_url()  # Prefect's first import, where a bad setting is explained
    import quakerate.flows.schedule.serve  # noqa: F401 (and with it the deployment and the flows)
    from quakerate.flows.server.timetable import Timetable

    gc.freeze()
    gc.enable()
    return Timetable(cron, timezone)


def main() -> None:
    try:
        app(prog_name="quakerate")
    except QuakerateError as error:
        print(f"Error: {printable(cause_of(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
