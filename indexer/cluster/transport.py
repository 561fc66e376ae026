"""One exchange with an engine: the official client for Elasticsearch, its transport for OpenSearch.

Nothing here retries or judges a status.
"""

import json
import logging
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import orjson
from elastic_transport import NodeConfig, Serializer, Transport, Urllib3HttpNode
from elastic_transport.client_utils import basic_auth_to_header, parse_cloud_id, url_to_node_config
from urllib3 import Timeout

from indexer.errors import ClusterError, UsageError
from indexer.settings import Settings

JSON = "application/json"
NDJSON = "application/x-ndjson"
CONNECT_SECONDS = 5
# A thread waits when all are in use.
CONNECTIONS = 32

# It warns about a pool of nodes, which we don't use; its errors reach us as exceptions.
logging.getLogger("elastic_transport").setLevel(logging.ERROR)


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    target: str
    body: bytes | None = None
    media_type: str = JSON

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def headers(self) -> dict[str, str]:
        return {"accept": JSON} | ({"content-type": self.media_type} if self.body else {})


@dataclass(frozen=True)
class Reply:
    status: int
    data: bytes
    from_elasticsearch: bool

    @cached_property
    def body(self) -> Any:
        """The parsed JSON, or None where there is none."""
        try:
            return orjson.loads(self.data)
        except orjson.JSONDecodeError:
            # One lone surrogate in somebody's document must not cost the whole page of hits.
            with suppress(ValueError):
                return json.loads(self.data.decode(errors="replace"))
        return None


Sender = Callable[[Request], Reply]


def encode(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:
        # The engines take lone surrogates and integers past 64 bits; orjson does not.
        return json.dumps(value).encode()


class _Json(Serializer):
    """Leaves bytes as they are: an owner's `_source` must reach us as it was written."""

    mimetype = JSON

    def dumps(self, data: bytes) -> bytes:
        return data

    def loads(self, data: bytes) -> bytes:
        return data


def _reply(status: int, body: Any, from_elasticsearch: bool) -> Reply:
    return Reply(status, body if isinstance(body, bytes) else b"", from_elasticsearch)


class _Node(Urllib3HttpNode):
    """Takes a CA that lacks keyUsage, as those that Elasticsearch made until 2025 do.

    Python 3.13 refuses them. Given a context of ours, the transport would trust the public
    authorities as well as the user's CA, so the flag is cleared on its own context.
    """

    def __init__(self, config: NodeConfig) -> None:
        super().__init__(config)
        if config.ca_certs:
            self.pool.conn_kw["ssl_context"].verify_flags &= ~ssl.VERIFY_X509_STRICT


def node_config(settings: Settings) -> NodeConfig:
    """Where the cluster is, and how to log in to it."""
    node = _located(settings)
    return replace(
        node,
        headers=_login(settings),
        ca_certs=_ca_file(settings) if node.scheme == "https" else None,
        connections_per_node=CONNECTIONS,
    )


def sender(node: NodeConfig, seconds: float, through: Literal["client", "transport"]) -> Sender:
    timeout: Any = Timeout(connect=min(CONNECT_SECONDS, seconds), read=seconds)
    serializers: dict[str, Serializer] = {JSON: _Json()}
    if through == "client":
        return _official_client(node, timeout, serializers)
    transport = Transport(
        [node],
        node_class=_Node,
        serializers=serializers,
        max_retries=0,
        retry_on_status=(),
        meta_header=False,
    )

    def send(request: Request) -> Reply:
        meta, body = transport.perform_request(
            request.method,
            request.target,
            headers=request.headers,
            body=request.body,
            request_timeout=timeout,
        )
        return _reply(meta.status, body, "x-elastic-product" in meta.headers)

    return send


def _official_client(node: NodeConfig, timeout: Any, serializers: dict[str, Serializer]) -> Sender:
    # Slow to import, and of no use with OpenSearch.
    from elasticsearch import ApiError, Elasticsearch, UnsupportedProductError

    client = Elasticsearch(
        [node],
        node_class=_Node,
        serializers=serializers,
        max_retries=0,
        retry_on_status=(),
        request_timeout=timeout,
    )

    def send(request: Request) -> Reply:
        try:
            response = client.perform_request(
                request.method, request.target, headers=request.headers, body=request.body
            )
        except UnsupportedProductError:
            raise ClusterError(
                f"The server at {node.host}:{node.port} is not Elasticsearch 8 or 9.\n"
                "For OpenSearch, leave out --engine-kind (KEYTERMS_ENGINE_KIND)."
            ) from None
        except ApiError as error:
            return _reply(error.meta.status, error.body, True)
        return _reply(response.meta.status, response.body, True)

    return send


def _located(settings: Settings) -> NodeConfig:
    try:
        if settings.cloud_id and (address := parse_cloud_id(settings.cloud_id).es_address):
            return NodeConfig("https", *address, http_compress=True)
        node = url_to_node_config(settings.url or "", use_default_ports_for_scheme=True)
        if node.scheme in ("http", "https"):
            return replace(node, path_prefix=node.path_prefix.rstrip("/"))
    except ValueError:
        pass
    raise UsageError(
        "The cloud id is malformed. Copy it again into --cloud-id or KEYTERMS_CLOUD_ID."
        if settings.cloud_id
        else f'"{settings.url}" is not a cluster\'s address. '
        "Give --url or KEYTERMS_URL in the form https://host:9200."
    )


def _login(settings: Settings) -> dict[str, str]:
    if settings.api_key:
        key = settings.api_key.get_secret_value().strip()
        # The HTTP library would quote a malformed header, key and all, in its error.
        if not (key.isascii() and key.isprintable()):
            raise UsageError(
                "The API key holds a line break or another stray character. "
                'Give its "encoded" form in --api-key or KEYTERMS_API_KEY.'
            )
        return {"authorization": f"ApiKey {key}"}
    if settings.username:
        password = settings.password.get_secret_value() if settings.password else ""
        return {"authorization": basic_auth_to_header((settings.username, password))}
    return {}


def _ca_file(settings: Settings) -> str | None:
    if settings.ca_file is None:
        return None
    try:
        ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise UsageError(
            f"Cannot read a certificate from {settings.ca_file}: {error.strerror}.\n"
            "Give the cluster's CA certificate, in PEM form, in --ca-file or KEYTERMS_CA_FILE."
        ) from None
    return str(settings.ca_file)
