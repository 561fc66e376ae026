"""Searches of an index that met our object before our mapping, and so mapped it dynamically.

There a field such as `keyterms.labels` is text, and has its exact values in a `keyword` subfield.
No mapping can be changed afterwards, so each search of such an index is given the subfields.
"""

import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

from indexer.errors import KeytermsError

OUR_FIELDS = "keyterms.*"
_MEANT_AS_TEXT = "keyterms.text"
# Clauses that name fields, and work as well on either.
_EITHER_WAY = ("_source", "exists")
# An alias may be moved at any time.
_TRUSTED_SECONDS = 1.0


class Subfields:
    """`capabilities` gives the engine's `_field_caps` of `OUR_FIELDS`, for any name."""

    def __init__(self, capabilities: Callable[[str], Mapping[str, Any]]) -> None:
        self._capabilities = capabilities
        self._sound_until: dict[str, float] = {}

    def doubt(self, index: str) -> bool:
        """Look at the index again next time. False if it was to be looked at anyway."""
        return self._sound_until.pop(index, None) is not None

    def rewritten(self, index: str, body: Mapping[str, Any]) -> Mapping[str, Any]:
        if time.monotonic() < self._sound_until.get(index, 0):
            return body
        found = self._capabilities(index)
        texts = {
            name: types
            for name, types in found.items()
            if "text" in types and f"{name}.keyword" in found and name != _MEANT_AS_TEXT
        }
        if not texts:
            self._sound_until[index] = time.monotonic() + _TRUSTED_SECONDS
            return body
        for name, types in texts.items():
            if len(types) > 1 and _renamed(body, [name]) != _renamed(body, []):
                raise _mixed(index, name, types["text"]["indices"][0])
        return dict(_renamed(body, texts))


def _renamed(value: Any, names: Collection[str]) -> Any:
    def exact(name: Any) -> Any:
        return f"{name}.keyword" if isinstance(name, str) and name in names else name

    def member(key: str, inner: Any) -> Any:
        if key in _EITHER_WAY:
            return inner
        return _renamed(exact(inner) if key == "field" else inner, names)

    if isinstance(value, Mapping):
        return {exact(key): member(key, inner) for key, inner in value.items()}
    return [_renamed(each, names) for each in value] if isinstance(value, list | tuple) else value


def _mixed(name: str, field: str, odd: str) -> KeytermsError:
    return KeytermsError(
        f'Index "{odd}" has mapped "{field}" as text, unlike the others of "{name}", so their '
        "values cannot be counted together.\nCopy its documents into an index that has the mapping "
        "which `keyterms template` prints."
    )
