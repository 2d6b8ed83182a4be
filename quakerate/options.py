"""A study from what people type: command-line options over a TOML file."""

import difflib
import shlex
import tomllib
from collections.abc import Mapping
from datetime import datetime, time
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from quakerate.errors import InputError
from quakerate.study import AREA_OPTIONS, NAMED_REGIONS, Study, at_home, is_region_file

SELECTION_OPTIONS = (*AREA_OPTIONS, "radius", "min_magnitude", "start", "end")
_COMMAND_OPTIONS = ("cron", "port", "work_pool", "full", "accept_removals")


def load_study(options: Mapping[str, Any], config: Path | None = None) -> Study:
    """Options that are given override the file's; any one of the area options replaces its area."""
    given = {name: value for name, value in options.items() if value is not None}
    from_file = _read_config(config) if config else {}
    if given.keys() & AREA_OPTIONS:
        replaced = (*AREA_OPTIONS, "title", *([] if "near" in given else ["radius"]))
        from_file = {name: value for name, value in from_file.items() if name not in replaced}
    merged = from_file | given
    try:
        return Study(**merged)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        reason = error["msg"].removeprefix("Value error, ").replace("Input should be", "it must be")
        reason = reason.removesuffix(", unable to parse string as a number")
        if not error["loc"]:
            raise InputError(f"{reason}.") from None
        name = str(error["loc"][0])
        source = "" if name in given else f" (in {config})"
        # A list of choices, one to a line, takes no full stop.
        reason += "" if "\n" in reason else "."
        raise InputError(f"{flag(name)} {merged[name]}{source}: {reason}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def command_line(study: Study, command: str, names: tuple[str, ...]) -> str:
    """The command with those of the named options that are not at their defaults."""
    words = ["quakerate", command]
    for name in names:
        value = getattr(study, name)
        if value != Study.model_fields[name].get_default(call_default_factory=True):
            words += [flag(name)] if value is True else [flag(name), _typed(value)]
    return shlex.join(words)


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_typed, value))
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value.replace(tzinfo=None)).isoformat()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _read_config(path: Path) -> dict[str, Any]:
    from charset_normalizer import from_bytes

    try:
        table = tomllib.loads(str(from_bytes(path.read_bytes()).best()))
    except OSError as error:
        raise InputError(f"--config {path}: {error.strerror}.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"--config {path} is not valid TOML: {error}. Write one option to a line, with text and paths in "
            "single quotes: region = 'all', min-magnitude = 3.5, circle = [37.8, -122.4, 100]."
        ) from error

    options = {key.replace("-", "_"): value for key, value in table.items()}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in Study.model_fields:
            raise InputError(f"--config {path} has an unknown key, {key}. {_instead_of(name, value)}")
        if isinstance(value, bool) and Study.model_fields[name].annotation is not bool:
            raise InputError(f"--config {path}: {key} takes a value, not true or false.")

    # Paths in the file start from its folder, so that it means the same from cron as from a shell.
    def beside(value: Any) -> Any:
        if isinstance(value, list):
            return [beside(each) for each in value]
        return str(path.parent / at_home(value)) if isinstance(value, str) else value

    region = str(options.get("region"))
    is_file = region.lower() not in NAMED_REGIONS and (
        is_region_file(region) or is_region_file(beside(region)) or region.lower().endswith("json")
    )
    paths = ("input", "out", "data_dir", *(["region"] if is_file else []))
    return {name: beside(value) if name in paths else value for name, value in options.items()}


def _instead_of(name: str, value: object) -> str:
    if isinstance(value, dict):
        return "Options stand at the top of the file, under no [heading]."
    if name in _COMMAND_OPTIONS:
        return f"The file holds only the study: give {flag(name)} on the command line."
    known = [each.replace("_", "-") for each in Study.model_fields]
    close = difflib.get_close_matches(name, known, n=1, cutoff=0.65)
    return f"Did you mean {close[0]}?" if close else f"Its keys are {', '.join(known)}."
