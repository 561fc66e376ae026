"""The OpenAPI document, drawn from the endpoints as they are declared."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal

from pydantic import TypeAdapter

from indexer.admin.api.endpoints import Api, Endpoint

Json = dict[str, Any]

_PLACEHOLDER = re.compile(r"<(\w+)>")


@dataclass
class Problem:
    """The cause, and the way out."""

    error: str


@dataclass
class Health:
    status: Literal["ok"]
    cluster: Literal["up", "down"]


def document(apis: Sequence[Api]) -> Json:
    schemas: Json = {}
    paths: Json = {}
    for api in apis:
        for endpoint in api.endpoints:
            operations = paths.setdefault(_PLACEHOLDER.sub(r"{\1}", endpoint.rule), {})
            operation = {"tags": [api.routes.name], **_operation(endpoint, schemas)}
            operations[endpoint.method.lower()] = operation
    health = {"200": {"description": "OK", "content": _content(Health, schemas)}}
    metrics = {"200": {"description": "OK", "content": {"text/plain": {}}}}
    paths["/health"] = {"get": {"summary": "Liveness.", "security": [], "responses": health}}
    paths["/metrics"] = {"get": {"summary": "Prometheus metrics.", "responses": metrics}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "keyterms", "version": version("keyterms")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas,
        },
    }


def _operation(endpoint: Endpoint, schemas: Json) -> Json:
    summary, _, description = (inspect.getdoc(endpoint.view) or "").partition("\n\n")
    success = {"description": endpoint.status.phrase}
    operation: Json = {
        "operationId": endpoint.view.__name__,
        "summary": summary,
        "description": description,
        "parameters": _parameters(endpoint),
        "responses": {
            str(endpoint.status.value): success | {"content": _content(endpoint.returns, schemas)},
            "default": {"description": "An error", "content": _content(Problem, schemas)},
        },
    }
    if endpoint.body:
        operation["requestBody"] = {"required": True, "content": _content(endpoint.body, schemas)}
    return operation


def _parameters(endpoint: Endpoint) -> list[Json]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in _PLACEHOLDER.findall(endpoint.rule)
    ]
    query = endpoint.query.model_json_schema() if endpoint.query else {}
    return in_path + [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": each}
        for name, each in query.get("properties", {}).items()
    ]


def _content(kind: type, schemas: Json) -> Json:
    schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
    schemas.update(schema.pop("$defs", {}))
    schemas[kind.__name__] = schema
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}
