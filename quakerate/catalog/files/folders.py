"""Reads the files that paths name, and tells a folder's catalogs from whatever else it holds."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from quakerate.catalog.files.formats.columns import Chosen
from quakerate.catalog.files.formats.detect import read_tables
from quakerate.catalog.files.formats.events import Listing, read_listing
from quakerate.catalog.files.formats.limits import Budget
from quakerate.catalog.files.formats.table import NotACatalog
from quakerate.catalog.files.formats.times import DateOrder
from quakerate.errors import InputError

_HIDDEN = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
# Never opened in a folder: they can quote a table without being one.
_DOCUMENT = re.compile(
    r"(readme|licen[cs]e|makefile)\b.*|results\.json"
    r"|.*\.(md|rst|html?|pdf|docx?|png|jpe?g|svg|py|r|ipynb|sh|toml|ya?ml|log)",
    re.IGNORECASE,
)
# Notes and regions may lie beside catalogs of another kind. A digit suggests one download of a series.
_COMPANION = re.compile(r"\D*\.(txt|json|geojson)", re.IGNORECASE)
_MAX_THREADS = 4


@dataclass
class Reading:
    listings: list[Listing] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # plainly not catalogs


def read_paths(paths: Sequence[Path], date_order: DateOrder | None, chosen: Chosen) -> Reading:
    """A file that is named must be a catalog. So must one in a folder that may have been meant as one."""
    reading = Reading()
    named: dict[Path, bool] = {}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            named |= {file: named.get(file, False) for file in _candidates(path, reading)}
        else:
            named[path] = True
    uses = Counter(file.name for file in named)
    budget = Budget()

    def read(file: Path) -> list[Listing] | str:
        name = file.name if uses[file.name] == 1 else f"{file.absolute().parent.name}/{file.name}"
        try:
            tables = read_tables(file, _printable(name), budget, chosen)
        except NotACatalog as error:
            if named[file]:
                raise
            return str(error)
        return [read_listing(table, date_order=date_order) for table in tables]

    # Unpacking and Arrow's parsing release the interpreter lock.
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        results = dict(zip(named, pool.map(read, named), strict=True))
    doubts = {file: result for file, result in results.items() if isinstance(result, str)}
    catalogs = {file: result for file, result in results.items() if isinstance(result, list)}
    # A report written into the folder of its own sources must not become one of them.
    sources = {file.parent for file in catalogs if not _is_report_output(file)}
    for file, listings in catalogs.items():
        if not named[file] and _is_report_output(file) and file.parent in sources:
            reading.passed_over.append(f"{file.name} (a report's output)")
        else:
            reading.listings += listings
    if not reading.listings:
        raise InputError(
            f"There is no catalog file directly in {', '.join(map(str, paths))}. "
            + (" ".join(list(doubts.values())[:3]) or "Name the files, or the folder that holds them.")
        )
    kinds = {file.suffix.lower() for file in catalogs}
    for file, doubt in doubts.items():
        if file.suffix.lower() in kinds or not _COMPANION.fullmatch(file.name):
            raise InputError(
                f"{doubt} Without it, the events that it should hold would count as none. If its download "
                "failed, repeat it. If it is no catalog, move it out of the folder, or name each file "
                "with --input."
            )
        reading.passed_over.append(_printable(file.name))
    return reading


def _candidates(folder: Path, reading: Reading) -> list[Path]:
    files = []
    try:
        for entry in sorted(entry for entry in folder.iterdir() if not _HIDDEN.fullmatch(entry.name)):
            # A broken link is kept, to be refused by name.
            if (entry.is_file() or not entry.exists()) and not _is_document(entry):
                files.append(entry)
            else:
                reading.passed_over.append(_printable(entry.name) + "/" * entry.is_dir())
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from None
    return files


def _is_document(file: Path) -> bool:
    beside_a_card = file.name == "chart.csv" and file.with_name("card.html").exists()
    return beside_a_card or bool(_DOCUMENT.fullmatch(file.name))


def _is_report_output(file: Path) -> bool:
    return file.name == "events.csv" and file.with_name("results.json").exists()


def _printable(name: str) -> str:
    """A file's name can hold bytes that are not text."""
    return os.fsencode(name).decode(errors="replace")
