"""The files in language/, one for each supported language. Reading them imports nothing slow."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import Any

_FOUND = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in (files("features") / "language").iterdir()
    if file.name.endswith(".toml")
}
# By language code, in the order that their patterns are tried and that messages list them.
LANGUAGE_FILES: dict[str, dict[str, Any]] = dict(
    sorted(_FOUND.items(), key=lambda item: (item[1].get("order", len(_FOUND)), item[0]))
)
*_OTHER_NAMES, _LAST_NAME = (file["name"] for file in LANGUAGE_FILES.values())
# For messages: "English, French or German".
SUPPORTED = f"{', '.join(_OTHER_NAMES)} or {_LAST_NAME}"

_UNDECLARED = "un und unk unknown undefined none null n/a mul zxx xx auto"
_CODES = dict.fromkeys(_UNDECLARED.split(), "") | {
    name: code for code, file in LANGUAGE_FILES.items() for name in file["names"].split()
}
_SEPARATOR = re.compile(r"[-_;,\s]")


@lru_cache(256)
def language_code(declared: str) -> str:
    """Gives "en" for "EN", "en-GB", "eng" and "English", and "" where none is declared."""
    name = _SEPARATOR.split(declared.strip().lower(), maxsplit=1)[0]
    return _CODES.get(name, name)


def in_any_language(name: str) -> str:
    """An entry of [patterns] from all the files, for text whose language is not yet known."""
    own = (file.get("patterns", {}).get(name) for file in LANGUAGE_FILES.values())
    return f"(?:{'|'.join(filter(None, own))})"


def column_names(field: str) -> list[str]:
    """What the header of a table in any of the languages may call a field."""
    names = (file.get("columns", {}).get(field, "") for file in LANGUAGE_FILES.values())
    return " ".join(names).split()
