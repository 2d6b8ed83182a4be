"""A study, or a site of several, from what people type: command-line options over a TOML file."""

import difflib
import shlex
import tomllib
from collections.abc import Mapping
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from quakerate.errors import InputError
from quakerate.site import NamedStudy, Site
from quakerate.study import AREA_OPTIONS, NAMED_REGIONS, Study, at_home, is_region_file

SELECTION_OPTIONS = (
    *AREA_OPTIONS,
    "radius",
    "event",
    "min_magnitude",
    "min_depth",
    "max_depth",
    "start",
    "end",
)
_COMMAND_OPTIONS = ("cron", "port", "work_pool", "full", "accept_removals")
_WHOLE_SITE = ("out", "data_dir", "site_url")

Model = TypeVar("Model", bound=BaseModel)


def load_study(options: Mapping[str, Any], config: Path | None = None) -> Study | Site:
    """Options that are given override the file's. A file with [[study]] tables is a site."""
    given = {name: value for name, value in options.items() if value is not None}
    table = _read_config(config) if config else {}
    if config and isinstance(table.get("study"), list):
        return _site(table, given, config)
    from_file = _options_in(table, Study, config, f"--config {config}") if config else {}
    return _checked(Study, _over(from_file, given), given, f" (in {config})")


def _site(top: dict[str, Any], given: dict[str, Any], config: Path) -> Site:
    tables = top.pop("study")
    # A title outside the studies is the site's alone.
    title = given.pop("title", top.pop("title", Site.model_fields["title"].default))
    shared = _options_in(top, Study, config, f"--config {config}")
    if areas := [name for name in AREA_OPTIONS if name in given]:
        raise InputError(f"{flag(areas[0])} would give every study in {config} the same area. Leave it out.")
    whole = {name: value for name, value in (shared | given).items() if name in Site.model_fields}
    studies = []
    for number, table in enumerate(tables, 1):
        if not isinstance(table, dict) or "name" not in table:
            raise InputError(f"--config {config}: study {number} needs a name, as in name = 'los-angeles'.")
        where = f"study {table['name']!r} of {config}"
        own = _options_in(table, NamedStudy, config, f"The {where}")
        if misplaced := [name for name in _WHOLE_SITE if name in own]:
            key = flag(misplaced[0]).removeprefix("--")
            raise InputError(
                f"The {where} sets {key}, which is the whole site's. Put it above the first [[study]]."
            )
        merged = _over(shared, own) | given
        if "near" not in merged and "radius" not in own:
            merged.pop("radius", None)  # a shared one is for the studies of towns
        studies.append(_checked(NamedStudy, merged, given, f" (in the {where})"))
    return _checked(Site, whole | {"title": title, "studies": studies}, given, f" (in {config})")


def _over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Any one of the area options replaces the whole area."""
    if not over.keys() & AREA_OPTIONS:
        return under | over
    replaced = (*AREA_OPTIONS, "title", *([] if "near" in over else ["radius"]))
    return {name: value for name, value in under.items() if name not in replaced} | over


def _checked(model: type[Model], merged: dict[str, Any], given: dict[str, Any], where: str) -> Model:
    try:
        return model(**merged)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        reason = error["msg"].removeprefix("Value error, ").replace("Input should be", "it must be")
        reason = reason.removesuffix(", unable to parse string as a number")
        if not error["loc"]:
            raise InputError(f"{reason}{'' if model is Study else where}.") from None
        name = str(error["loc"][0])
        option = "The name" if name == "name" else flag(name)
        # A list of choices, one to a line, takes no full stop.
        reason += "" if "\n" in reason else "."
        raise InputError(f"{option} {merged[name]}{'' if name in given else where}: {reason}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def command_line(study: Study, command: str, names: tuple[str, ...]) -> str:
    """The command with those of the named options that are not at their defaults."""
    words = ["quakerate", command]
    for name in names:
        value = getattr(study, name)
        if name == "column":
            words += [word for choice in value for word in (flag(name), choice)]
        elif value != Study.model_fields[name].get_default(call_default_factory=True):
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
        return tomllib.loads(str(from_bytes(path.read_bytes()).best()))
    except OSError as error:
        raise InputError(f"--config {path}: {error.strerror}.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"--config {path} is not valid TOML: {error}. Write one option to a line, with text and paths in "
            "single quotes: region = 'all', min-magnitude = 3.5, circle = [37.8, -122.4, 100]."
        ) from error


def _options_in(table: dict[str, Any], model: type[Study], path: Path, where: str) -> dict[str, Any]:
    options = {key.replace("-", "_"): value for key, value in table.items()}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in model.model_fields:
            raise InputError(f"{where} has an unknown key, {key}. {_instead_of(name, value)}")
        if isinstance(value, bool) and model.model_fields[name].annotation is not bool:
            raise InputError(f"{where}: {key} takes a value, not true or false.")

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
    if isinstance(value, dict) or name == "studies":
        return (
            "Options stand at the top of the file, under no [heading]; each of several studies has [[study]]."
        )
    if name == "notify":
        return "Addresses hold secrets, so they are read only from the variable QUAKERATE_NOTIFY."
    if name in _COMMAND_OPTIONS:
        return f"The file holds only the study: give {flag(name)} on the command line."
    known = [each.replace("_", "-") for each in Study.model_fields]
    close = difflib.get_close_matches(name, known, n=1, cutoff=0.65)
    return f"Did you mean {close[0]}?" if close else f"Its keys are {', '.join(known)}."
