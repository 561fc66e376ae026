"""Mappings and templates, as JSON that can also be applied by hand."""

import json
from importlib.resources import files
from typing import Any


def load_template(name: str) -> dict[str, Any]:
    """A fresh copy of `<name>.json`."""
    template: dict[str, Any] = json.loads(files(__name__).joinpath(f"{name}.json").read_bytes())
    return template


def new_index_template() -> dict[str, Any]:
    """The body that creates an index for documents: their fields, and the object that we own."""
    return compose(
        load_template("documents"),
        load_template("lm_similarity"),
        {"mappings": load_template("keyterms")},
    )


def compose(*templates: dict[str, Any]) -> dict[str, Any]:
    """Merge templates as the engines merge component templates: objects join, the last one wins."""
    merged: dict[str, Any] = {}
    for template in templates:
        for key, value in template.items():
            both_objects = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = compose(merged[key], value) if both_objects else value
    return merged
