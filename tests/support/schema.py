"""The JSON Schema of results.json, made from the types. Run this module to print it."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from inspect import isclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

from jsonschema import Draft202012Validator

from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.report.results import FIXED_KEYS, NOT_WRITTEN

PUBLISHED = Path(__file__).resolve().parents[2] / "docs" / "results.schema.json"
# A number that is infinite or does not exist is written as null.
SCALARS = {bool: "boolean", int: "integer", float: ["number", "null"], str: "string", NoneType: "null"}


def results_schema():
    classes, definitions = {}, {}

    def written(hint):
        kind = get_origin(hint) or hint
        kind = get_origin(getattr(kind, "__value__", None)) or kind
        return not (isclass(kind) and issubclass(kind, NOT_WRITTEN))

    def define(kind):
        name, hints = kind.__name__, get_type_hints(kind)
        assert classes.setdefault(name, kind) is kind, f"Two results are named {name}"
        keys = [each.name for each in fields(kind) if each.repr and written(hints[each.name])]
        definitions[name] = {
            "type": "object",
            "properties": {key: describe(hints[key]) for key in keys},
            "required": keys,
            # Beside `needs` stand the fixed keys, as null.
            "additionalProperties": issubclass(kind, Unavailable),
        }
        return {"$ref": f"#/$defs/{name}"}

    def describe(hint):
        origin, parts = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return {"anyOf": [describe(part) for part in parts]}
        if origin is Literal:
            return {"enum": list(parts)}
        if origin in (dict, Mapping):
            return {"type": "object", "additionalProperties": describe(parts[1])}
        if origin in (tuple, list):
            return {"type": "array", "items": describe(parts[0])}
        if is_dataclass(hint):
            return define(hint)
        if issubclass(hint, datetime):
            return {"type": "string", "format": "date-time"}
        return {"type": SCALARS[hint]}

    def requiring(key):
        first, _, rest = key.partition(".")
        return {"required": [first], "properties": {first: requiring(rest)}} if rest else {"required": [key]}

    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "quakerate's results.json",
        **define(Findings),
        "allOf": [requiring(key) for key in FIXED_KEYS],
        "$defs": dict(sorted(definitions.items())),
    }


def as_text(schema):
    """One key of a result to a line, so that a change reads well as a diff."""

    def laid_out(value, depth):
        if not value or not isinstance(value, dict | list) or len(json.dumps(value)) < 110:
            return json.dumps(value)
        is_list, margin = isinstance(value, list), "\n" + " " * depth
        items = [("", item) for item in value] if is_list else [(f'"{k}": ', v) for k, v in value.items()]
        body = ",".join(f"{margin} {label}{laid_out(item, depth + 1)}" for label, item in items)
        return f"[{body}{margin}]" if is_list else f"{{{body}{margin}}}"

    return laid_out(schema, 0)


@cache
def _validator():
    return Draft202012Validator(json.loads(PUBLISHED.read_bytes()))


def check_results(results):
    _validator().validate(results)


if __name__ == "__main__":
    print(as_text(results_schema()))
