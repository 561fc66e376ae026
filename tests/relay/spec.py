"""Checks a request against Elastic's published specifications.

Paths, methods and parameters are checked against the REST specs of 8.19 and 9.1, and bodies
against the OpenAPI of 8.17, closed so that an unknown key is a fault.
"""

import gzip
import json
import re
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

REST_VERSIONS = ("8.19", "9.1")
_COMMON_PARAMETERS = {"pretty", "human", "error_trace", "filter_path"}
_SCHEMAS = "#/components/schemas/"
_SORT_ORDER = {"$ref": f"{_SCHEMAS}_types:SortOrder"}
# OpenAPI has lost that these take a field's name as a key.
_KEYED_BY_FIELD = {
    # It has no schema for a field's sort either. These are the options that we use.
    "_types:SortOptions": {
        "anyOf": [
            _SORT_ORDER,
            {
                "type": "object",
                "properties": {"order": _SORT_ORDER, "unmapped_type": {"type": "string"}},
                "additionalProperties": False,
            },
        ]
    },
    "_types.query_dsl:TermsQuery": {"type": ["array", "object"]},
}


class Spec:
    def __init__(self, folder):
        self.rest = {v: _read(folder / f"rest-api-{v}.json.gz") for v in REST_VERSIONS}
        self.openapi = _read(folder / "openapi-8.17.json.gz")
        schemas = self.openapi["components"]["schemas"]
        self.closed = {name: self._close(schema) for name, schema in schemas.items()}
        for name, values in _KEYED_BY_FIELD.items():
            self.closed[name]["additionalProperties"] = values
        # Elastic's manual writes `"dynamic": false`; the schema has only "false".
        self.closed["_types.mapping:DynamicMapping"] = {
            "enum": [*schemas["_types.mapping:DynamicMapping"]["enum"], True, False]
        }
        # It writes `"_source": ["title"]` too, for {"includes": ["title"]}.
        source = self.closed["_global.search._types:SourceConfig"]
        source["anyOf"].append({"$ref": f"{_SCHEMAS}_types:Fields"})
        self._validator = cache(self._validator)
        self._api = cache(self._api)

    def faults(self, request):
        """What Elasticsearch would not accept, a line each."""
        url = urlsplit(request.target)
        parameters = dict(parse_qsl(url.query, keep_blank_values=True))
        found = []
        for version in REST_VERSIONS:
            api = self._api(version, request.method, url.path)
            faults = _call_faults(api, parameters, request.body) if api else ["no such endpoint"]
            found += [f"{fault} in {version}" for fault in faults]
        if request.body and not found:
            found = self._body_faults(request.method, url.path, request.body)
        return [f"{request.method} {url.path}: {fault}" for fault in found]

    def _api(self, version, method, path):
        routes = {
            route["path"]: api
            for api in self.rest[version].values()
            for route in api["url"]["paths"]
            if method in route["methods"]
        }
        return routes.get(_route(routes, path))

    def _body_faults(self, method, path, body):
        if path.endswith("/_bulk"):
            parts = _bulk_parts(body)
        else:
            routes = {
                t: v[method.lower()]
                for t, v in self.openapi["paths"].items()
                if method.lower() in v
            }
            content = self._resolve(routes[_route(routes, path)]["requestBody"])["content"]
            schema = json.dumps(content["application/json"]["schema"])
            lines = body.splitlines() if path.endswith("/_msearch") else None
            value = list(map(json.loads, lines)) if lines else json.loads(body)
            parts = [(schema, _undotted(value, is_settings=path.endswith("/_settings")))]
        errors = (best_match(self._validator(schema).iter_errors(value)) for schema, value in parts)
        return [f"at {error.json_path}: {error.message[:300]}" for error in errors if error]

    def _validator(self, schema):
        root = {"allOf": [self._close(json.loads(schema))], "components": {"schemas": self.closed}}
        return Draft7Validator(root)

    def _resolve(self, schema):
        while "$ref" in schema:
            *_, section, name = schema["$ref"].split("/")
            schema = self.openapi["components"][section][name]
        return schema

    def _close(self, schema):
        """The schema as JSON Schema that refuses unknown keys."""
        if "$ref" in schema:
            return {"$ref": schema["$ref"]}
        if schema.get("discriminator") == {"propertyName": "type"}:
            return self._by_type(schema["oneOf"])
        if "oneOf" in schema:
            return {"anyOf": list(map(self._close, schema["oneOf"]))}
        if "allOf" in schema:
            return self._close(self._joined(schema))
        closed = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
        if schema.get("nullable"):
            closed["type"] = [closed["type"], "null"]
        if "items" in schema:
            closed["items"] = self._close(schema["items"])
        if "additionalProperties" in schema:
            closed["additionalProperties"] = self._close(schema["additionalProperties"])
        if "properties" in schema:
            closed["properties"] = {k: self._close(v) for k, v in schema["properties"].items()}
            closed.setdefault("additionalProperties", False)
            # OpenAPI has lost this alias.
            if "aggregations" in closed["properties"]:
                closed["properties"]["aggs"] = closed["properties"]["aggregations"]
        # A bare object is how the spec writes "any value".
        return {} if closed == {"type": "object"} else closed

    def _joined(self, schema):
        """One schema with the keys of all the parts of an `allOf`."""
        schema = self._resolve(schema)
        if "allOf" not in schema:
            return schema
        parts = list(map(self._joined, schema["allOf"]))
        if len(parts) == 1:
            return parts[0]
        return {
            "type": "object",
            "properties": {k: v for part in parts for k, v in part.get("properties", {}).items()},
            "required": [key for part in parts for key in part.get("required", ())],
        }

    def _by_type(self, variants):
        """Let `type` choose the variant, which is quicker and names the real fault."""
        names, rules = [], []
        for variant in variants:
            joined = self._joined(variant)
            kinds = self._resolve(joined["properties"]["type"]).get("enum", [])
            names += kinds
            required = ["type"] if "type" in joined.get("required", ()) else []
            chosen = {"properties": {"type": {"enum": kinds}}, "required": required}
            rules.append({"if": chosen, "then": self._close(variant)})
        return {"type": "object", "properties": {"type": {"enum": names}}, "allOf": rules}


def _read(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def _route(templates, path):
    """The template that fits the path with the fewest variables."""
    fitting = (template for template in templates if _pattern(template).fullmatch(path))
    return min(fitting, key=lambda template: template.count("{"), default=None)


@cache
def _pattern(template):
    # An endpoint such as `_plugins` must not pass for the name of an index.
    pattern = template.replace("{index}", "(_all|[^_/][^/]*)")
    return re.compile(re.sub(r"\{\w+\}", "[^/]+", pattern))


def _call_faults(api, parameters, body):
    for name, value in parameters.items():
        known = api.get("params", {}).get(name)
        if known is None:
            if name not in _COMMON_PARAMETERS:
                yield f'unknown parameter "{name}"'
            continue
        options = ["true", "false", ""] if known["type"] == "boolean" else known.get("options")
        if options and not set(value.split(",")) <= {"", *options}:
            yield f'"{value}" is no value of "{name}"'
    if body and "body" not in api:
        yield "takes no body"


def _bulk_parts(body):
    """One line of each shape, with its schema. Documents themselves are the user's."""
    shapes = {}
    lines = iter(body.splitlines())
    for header in map(json.loads, lines):
        ((operation, target),) = header.items()
        shapes[operation, *target] = ("OperationContainer", header)
        source = None if operation == "delete" else next(lines)
        if operation == "update":
            update = json.loads(source)
            shapes[*update, *update.get("script", ())] = ("UpdateAction", update)
    return [
        (json.dumps({"$ref": f"{_SCHEMAS}_global.bulk:{name}"}), value)
        for name, value in shapes.values()
    ]


def _undotted(value, is_settings=False):
    """Settings may be written "index.blocks.write"; the schema knows only the nested form."""
    if not isinstance(value, dict):
        return value
    nested = {}
    for key, inner in value.items():
        *parents, last = key.split(".") if is_settings else [key]
        holder = nested
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[last] = _undotted(inner, is_settings or key == "settings")
    return nested
