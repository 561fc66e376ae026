"""Declaring an endpoint once, for routing, for checking its input and for the OpenAPI document."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass, make_dataclass
from http import HTTPStatus
from typing import Any, TypeVar, get_origin, get_type_hints

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ConfigDict, ValidationError

from indexer.errors import InputError

View = Callable[..., dict[str, Any] | Response]
Model = TypeVar("Model", bound=BaseModel)


class Input(BaseModel):
    """A misspelt parameter is refused, not passed over."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


@dataclass(frozen=True)
class Endpoint:
    """A view's `query` parameter takes the query string, and its `body` the JSON."""

    method: str
    rule: str
    view: View
    returns: type
    status: HTTPStatus
    query: type[BaseModel] | None
    body: type[BaseModel] | None


class Api:
    def __init__(self, name: str) -> None:
        self.routes = Blueprint(name, __name__)
        self.endpoints: list[Endpoint] = []

    def endpoint(
        self, method: str, rule: str, returns: type, status: HTTPStatus = HTTPStatus.OK
    ) -> Callable[[View], View]:
        def declare(view: View) -> View:
            hints = get_type_hints(view)
            query, body = hints.get("query"), hints.get("body")

            @functools.wraps(view)
            def answer(**arguments: Any) -> ResponseReturnValue:
                if query:
                    arguments["query"] = from_address(query)
                if body:
                    arguments["body"] = checked(body, _json_body())
                return view(**arguments), status

            self.routes.add_url_rule(rule, view_func=answer, methods=[method])
            self.endpoints.append(Endpoint(method, rule, view, returns, status, query, body))
            return view

        return declare


def shape(name: str, /, **fields: Any) -> type:
    """The type of an answer that has no class of its own, for the OpenAPI document."""
    return make_dataclass(name, fields.items())


def checked(model: type[Model], values: Any) -> Model:
    if not isinstance(values, dict):
        raise InputError('Expected a JSON object, as in: {"text": "..."}')
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "extra_forbidden":
            advice = f"It is unknown here. Choose from: {', '.join(model.model_fields)}"
        else:
            advice = first["msg"]
        raise InputError(f'Wrong "{next(iter(first["loc"]), "")}": {advice}.') from None


def from_address(model: type[Model]) -> Model:
    """The query string, checked. A list is a repeated parameter; empty values are dropped."""
    lists = {name for name, f in model.model_fields.items() if get_origin(f.annotation) is list}
    given = {name: list(filter(str.strip, values)) for name, values in request.args.lists()}
    return checked(model, {n: v if n in lists else v[0] for n, v in given.items() if v})


def _json_body() -> Any:
    # Whatever the Content-Type: `curl -d` sends a form's.
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError) as error:
        raise InputError(f'The body is not JSON ({error}). Send, say: {{"text": "..."}}') from None
