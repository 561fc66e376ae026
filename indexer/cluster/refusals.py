"""What a failed exchange means: the message for the user, and whether to send it again."""

from http import HTTPStatus
from typing import Any

from elastic_transport import ConnectionTimeout, TlsError
from urllib3.exceptions import ConnectTimeoutError, ProtocolError

from indexer.cluster.transport import Reply, Request
from indexer.errors import ClusterError

CHECK_ADDRESS = "Check --url (KEYTERMS_URL), and that the cluster is running."
OPENSEARCH_ROLE = "es_templates/role_opensearch.json is a role with all that keyterms needs."
_MAY_PASS = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
# A second one of these would skip a page, add a document or run a script again.
_NOT_REPEATABLE = {"scroll", "_doc", "_update", "_update_by_query", "_reindex", "_rollover"}
_LONGEST_REASON = 500


class Refusal(ClusterError):
    """The cluster answered with an error. `kind` is its type, as "index_not_found_exception"."""

    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


def is_repeatable(request: Request) -> bool:
    """Whether sending it twice does what sending it once does."""
    segments = request.path.split("/")
    if "scroll" in segments:
        return request.method == "DELETE"
    return request.method != "POST" or _NOT_REPEATABLE.isdisjoint(segments)


def is_worth_repeating(status: int, kind: str, repeatable: bool) -> bool:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return True
    # Too many buckets comes as a 503 too, and would only come again.
    return repeatable and status in _MAY_PASS and kind != "too_many_buckets_exception"


def was_never_sent(error: Exception) -> bool:
    """Whether the connection failed to open. urllib3 counts a refused one as a time-out too."""
    return isinstance(error.__cause__, ConnectTimeoutError)


def was_dropped(error: Exception) -> bool:
    return isinstance(error.__cause__, ProtocolError)


def cause(error: Any) -> tuple[str, str]:
    """The type and the reason of the innermost cause in an engine's `error` value."""
    if not isinstance(error, dict):
        return "", str(error or "")[:_LONGEST_REASON]
    inner = error.get("caused_by") or next(iter(error.get("root_cause") or ()), None)
    if inner and error.get("type") == "search_phase_execution_exception":
        return cause(inner)
    reason = str(error.get("reason") or "")
    if detail := (error.get("caused_by") or {}).get("reason"):
        reason = f"{reason}: {detail}"
    return str(error.get("type", "")), reason[:_LONGEST_REASON]


def refusal(address: str, request: Request, reply: Reply) -> Refusal:
    # Only an engine's own JSON is quoted: a proxy's error page may echo our headers.
    error = reply.body.get("error") if isinstance(reply.body, dict) else None
    kind, reason = cause(error)
    if reply.status == HTTPStatus.UNAUTHORIZED:
        message = (
            f"The cluster at {address} needs other credentials (HTTP 401).\n"
            "Set KEYTERMS_API_KEY, or KEYTERMS_USERNAME and KEYTERMS_PASSWORD."
        )
    elif "not available when running in serverless mode" in reason:
        message = str(serverless(address))
    elif kind == "index_not_found_exception" and isinstance(error, dict):
        message = (
            f'There is no index "{error.get("index", reason)}" at {address}.\n'
            "Check its name and --url (KEYTERMS_URL), or create it with: keyterms load INDEX FILE"
        )
    else:
        said = f"HTTP {reply.status} {kind}".strip() + (f": {reason}" if reason else "")
        message = f"The cluster at {address} refused {request.method} {request.path} ({said})."
        if advice := _advice(reply.status, kind, reason):
            message += f"\n{advice}"
    return Refusal(message, reply.status, kind)


def _advice(status: int, kind: str, reason: str) -> str:
    if kind == "cluster_block_exception":
        return "The index is blocked: free disk space on the cluster, or lift the index's block."
    if status == HTTPStatus.FORBIDDEN and reason.startswith("no permissions for"):
        return f"This user lacks that permission. {OPENSEARCH_ROLE}"
    if status == HTTPStatus.FORBIDDEN:
        return "This user or API key lacks a privilege. To see which: keyterms doctor INDEX"
    if is_worth_repeating(status, kind, repeatable=True):
        return "It is overloaded or recovering. Try later, or raise KEYTERMS_RETRY_SECONDS."
    return "" if kind else CHECK_ADDRESS


def unreachable(address: str, error: Exception) -> ClusterError:
    if isinstance(error, TlsError):
        return ClusterError(
            f"No secure connection to {address}: {error.message}\n"
            "Give the cluster's CA certificate in --ca-file (KEYTERMS_CA_FILE), "
            "or use http:// in --url if it has no TLS."
        )
    if isinstance(error, ConnectionTimeout) and not was_never_sent(error):
        return ClusterError(
            f"The cluster at {address} did not answer in time.\n"
            "Check its load, or allow more seconds with KEYTERMS_TIMEOUT."
        )
    root: BaseException = error
    while deeper := root.__cause__ or root.__context__:
        root = deeper
    why = getattr(root, "strerror", None) or root
    if was_never_sent(error):
        return ClusterError(f"Cannot reach the cluster at {address}: {why}.\n{CHECK_ADDRESS}")
    return ClusterError(
        f"The connection to {address} broke: {why}.\n"
        f"{CHECK_ADDRESS} A cluster with security on needs https://."
    )


def serverless(address: str) -> ClusterError:
    return ClusterError(
        f"The cluster at {address} is Elasticsearch Serverless, which keyterms does not support: "
        "it hides the shards and the index settings that runs depend on.\n"
        "Use a hosted or self-managed deployment, or extract from files: keyterms extract FILE"
    )


def not_an_engine(address: str) -> ClusterError:
    return ClusterError(
        f"The server at {address} does not answer like Elasticsearch or OpenSearch.\n"
        "Check --url (KEYTERMS_URL): it must be the engine's HTTP port, usually 9200."
    )
