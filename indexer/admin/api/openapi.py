"""The OpenAPI document, which spectree writes from the endpoints as they are declared.

Requests are not passed through spectree, which would ignore the JSON that `curl -d` sends.
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Literal

from flask import Flask

from indexer.admin.api.endpoints import Api, shape

_Problem = shape("Problem", error=str)
_Health = shape("Health", status=Literal["ok"], cluster=Literal["up", "down"])


def document(apis: Sequence[Api]) -> dict[str, Any]:
    from spectree import Response, SpecTree  # here, so that the server starts without it

    spec = SpecTree(
        "flask",
        title="keyterms",
        version=version("keyterms"),
        security={"token": []},
        security_schemes=[{"name": "token", "data": {"type": "http", "scheme": "bearer"}}],
        naming_strategy=lambda model: model.__name__,
        nested_naming_strategy=lambda _, name: name,
        validation_error_status=400,
        validation_error_model=_Problem,
    )
    app = Flask(__name__)
    for api in apis:
        for each in api.endpoints:
            describe = spec.validate(
                query=each.query,
                json=each.body,
                resp=Response(**{f"HTTP_{each.status.value}": each.returns}),
                tags=[api.routes.name],
                operation_id=each.view.__name__,
            )
            app.route(each.rule, methods=[each.method])(describe(each.view))
    app.get("/health")(spec.validate(resp=Response(HTTP_200=_Health), security={})(health))
    with app.app_context():
        paths = spec.spec["paths"]
    for operations in paths.values():
        for operation in operations.values():  # every error has one shape, whatever its status
            error = operation["responses"].pop("400")
            operation["responses"]["default"] = error | {"description": "An error"}
    metrics = {"200": {"description": "OK", "content": {"text/plain": {}}}}
    paths["/metrics"] = {"get": {"summary": "Prometheus metrics.", "responses": metrics}}
    return dict(spec.spec)


def health() -> None:
    """Liveness."""
