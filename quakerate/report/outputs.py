"""The output folder. Each file in it is always whole, and no one else's file is ever replaced."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from quakerate.atomic import stage, staging_name, write_atomically
from quakerate.errors import InputError, QuakerateError
from quakerate.locks import locked
from quakerate.study import CSEP_FILES, STUDY_STORE

LOCK_SECONDS = 60.0

_EARLIER_HEADER = b"time,mag,interarrival_hours,interarrival_days,id,place,latitude,longitude,depth_km"
HEADER = _EARLIER_HEADER + b",mainshock,sequence_id,mainshock_chance\n"
CHART_HEADER = b"period,start,end,whole_period,earthquakes,mainshocks,average,average_low,average_high\n"

_PAGE = rb'(?s).*<meta name="generator" content="quakerate '


def _table(header: bytes) -> bytes:
    """Also as a spreadsheet saves it again, unless someone has given it other columns."""
    return rb'(\xef\xbb\xbf)?"?%b"?[\r\n]' % header.strip().replace(b",", rb'"?[,;\t]"?')


# In the order of staging and of renaming, each with how quakerate's own copy begins.
OUTPUTS = {
    "events.csv": _table(HEADER) + b"|" + _table(_EARLIER_HEADER),
    "chart.csv": _table(CHART_HEADER),
    "results.json": rb'\{\s*"format_version": \d+,\s*"run"',
    "card.html": _PAGE,
    "index.html": _PAGE,
}


def prepare(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Before any long work: check that the folder can take a report, and mend what a killed run left."""
    read = {path.resolve() for path in inputs}
    for path in (folder.resolve(), *((folder / name).resolve() for name in OUTPUTS)):
        if path in read:
            raise InputError(f"--out {folder} would write into the input, {path.name}. Give another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _exclusive(folder):
            stage(folder / "events.csv", b"")
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"--out {folder}: {cause}. Give a folder that you can write to.") from error


def publish_overview(folder: Path, render: Callable[[], bytes]) -> Path:
    """Rendered under the lock, so that of two runs the later writes what the later reports say."""
    with _writing(folder):
        # With the first of the `OUTPUTS` staged, `_settle` drops a page that a killed run left half written.
        stage(folder / "events.csv", b"")
        write_atomically(folder / "index.html", render())
    return (folder / "index.html").resolve()


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """`files` holds the `OUTPUTS` and may hold forecasts for pyCSEP and the study's store."""
    names = [*OUTPUTS, *(files.keys() - OUTPUTS.keys())]
    with _writing(folder):
        for name in names:
            stage(folder / name, files[name])
        for name in names:
            staging_name(folder / name).replace(folder / name)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        with _exclusive(folder):
            yield
    except OSError as error:
        raise QuakerateError(
            f"Cannot write the report to {folder}: {error.strerror}. Make room there, or use another --out."
        ) from error


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    with locked(folder / ".quakerate.lock", guards=folder, seconds=LOCK_SECONDS):
        _refuse_foreign_files(folder)
        _settle(folder)
        try:
            yield
        finally:
            _settle(folder)


def _settle(folder: Path) -> None:
    """Finish renames that have begun; else drop whatever is staged."""
    staged = {folder / name: staging_name(folder / name) for name in OUTPUTS}
    first, *_, last = staged.values()
    # A study's store moves on only if its page was in place, since only then could its changes be read.
    for temporary in list(folder.glob(staging_name(folder / STUDY_STORE).name)):
        if last.exists():
            temporary.unlink()
        else:
            temporary.replace(folder / temporary.stem.removeprefix("."))
    for temporary in list(folder.glob(staging_name(folder / CSEP_FILES).name)):
        temporary.unlink()
    # The first file is renamed only once all are staged. Dropping goes last to first, to keep that true.
    if last.exists() and not first.exists():
        for path, temporary in staged.items():
            if temporary.exists():
                temporary.replace(path)
    for temporary in reversed(staged.values()):
        temporary.unlink(missing_ok=True)


def _refuse_foreign_files(folder: Path) -> None:
    for name, beginning in OUTPUTS.items():
        refuse_foreign_file(folder / name, beginning)


def refuse_foreign_file(path: Path, beginning: bytes) -> None:
    if path.exists():
        with path.open("rb") as file:
            if not re.match(beginning, file.read(1000)):
                raise InputError(
                    f"{path} is not as quakerate writes it, and the report would replace it. "
                    "Move it, or give another folder with --out."
                )
