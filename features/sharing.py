"""Columns of words, which a batch's candidates and its finalists have in common."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

Value = TypeVar("Value")


def shared_property(compute: Callable[[Any], Value]) -> "cached_property[Value]":
    """Like `cached_property`, but computed once for all objects with the same `shared` dict."""

    @wraps(compute)
    def get(self: Any) -> Value:
        if compute not in self.shared:
            self.shared[compute] = compute(self)
        return self.shared[compute]

    return cached_property(get)
