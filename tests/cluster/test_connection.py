"""Logins, TLS and failures. A small server stands in for the cluster, or injects faults."""

import base64
import json
import pickle
import socket
import ssl
import threading
import time
from datetime import datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from indexer.cluster import Action, Refusal, connect, path
from indexer.errors import ClusterError
from indexer.settings import Settings
from tests.relay.server import Response, forward, serving

ARTICLE = "examples/article.txt"
KINDS = pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])
ELASTIC = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
OK = Response(200, b'{"cluster_uuid": "1"}', ELASTIC)
FORBIDDEN = Response(403, b'{"error": {"type": "security_exception"}}')


def error(status, kind, **more):
    return Response(status, json.dumps({"error": {"type": kind, **more}}).encode(), ELASTIC)


def scripted(seen, *responses):
    """Answers with each response in turn, and then with the last again."""

    def answer(request):
        seen.append(request)
        return responses[min(len(seen), len(responses)) - 1]

    return serving(answer)


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.parametrize("password", ["hunter2", "hun/ter2#?@x"])
def test_an_unreachable_cluster_is_named_without_its_password(cli, closed_port, password):
    result = cli("load", "x", ARTICLE, "--url", f"http://ada:{password}@127.0.0.1:{closed_port}")
    assert result.exit_code == 1
    assert f"http://127.0.0.1:{closed_port}: Connection refused" in result.stderr
    assert "--url" in result.stderr
    assert "ter2" not in result.output


@pytest.mark.parametrize("url", ["ada:hunter2@127.0.0.1:9200", "ftp://ada:hunter2@127.0.0.1:21"])
def test_a_malformed_address_is_a_wrong_call(cli, url):
    result = cli("load", "x", ARTICLE, "--url", url)
    assert result.exit_code == 2
    assert "https://host:9200" in result.stderr
    assert "hunter2" not in result.output


def test_with_no_cluster_at_all_the_way_out_is_given(cli):
    result = cli("load", "x", ARTICLE)
    assert result.exit_code == 1
    assert "keyterms engine start" in result.stderr


@KINDS
def test_wrong_credentials_are_tried_once_and_never_shown(cli, kind):
    seen = []
    with scripted(seen, error(401, "security_exception", reason="bad key hunter2")) as url:
        result = cli("load", "x", ARTICLE, "--url", url, "--api-key=hunter2", "--engine-kind", kind)
    assert [request.headers["authorization"] for request in seen] == ["ApiKey hunter2"]
    assert result.exit_code == 1
    assert url in result.stderr
    assert "KEYTERMS_API_KEY" in result.stderr
    assert "hunter2" not in result.output


@KINDS
def test_a_login_and_a_path_in_the_url_are_used(kind):
    seen = []
    with scripted(seen, OK) as url:
        address = url.replace("//", "//ada:p%40ss@") + "/proxy/"
        connect(Settings(url=address, engine_kind=kind)).request("GET", "/x", params={"a": True})
    assert seen[0].target == "/proxy/x?a=true"
    assert seen[0].headers["authorization"] == f"Basic {base64.b64encode(b'ada:p@ss').decode()}"


def test_a_cloud_id_gives_the_deployments_address():
    cloud_id = "name:" + base64.b64encode(b"cloud.example:9243$abc$kibana").decode()
    assert connect(Settings(cloud_id=cloud_id)).address == "https://abc.cloud.example:9243"


@KINDS
def test_a_private_certificate_needs_its_ca_file(tmp_path, kind):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(lambda _: OK, tls) as url:
        with pytest.raises(ClusterError, match="--ca-file"):
            connect(Settings(url=url, engine_kind=kind)).request("GET", "/")
        trusting = Settings(url=url, engine_kind=kind, ca_file=tmp_path / "ca.pem")
        assert connect(trusting).request("GET", "/") == {"cluster_uuid": "1"}


@KINDS
def test_a_ca_without_key_usage_is_trusted_on_every_python(tmp_path, kind):
    """Elasticsearch made such CAs until April 2025. Python 3.13 refuses them by default."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=CA")
    validity = datetime(2020, 1, 1), datetime(2120, 1, 1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *validity)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
    (tmp_path / "ca.pem").write_bytes(certificate)
    key_pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA.from_pem(certificate, key_pem).issue_cert("127.0.0.1").configure_cert(tls)
    with serving(lambda _: OK, tls) as url:
        trusting = Settings(url=url, engine_kind=kind, ca_file=tmp_path / "ca.pem")
        assert connect(trusting).request("GET", "/") == {"cluster_uuid": "1"}
        misnamed = trusting.model_copy(update={"url": url.replace("127.0.0.1", "localhost")})
        with pytest.raises(ClusterError, match="No secure connection"):
            connect(misnamed).request("GET", "/")


def test_a_refusal_by_opensearchs_security_plugin_names_the_role():
    reason = "no permissions for [indices:data/write/bulk] and User [name=ada]"
    refusal = error(403, "security_exception", reason=reason)
    with scripted([], refusal) as url, pytest.raises(Refusal, match=r"role_opensearch\.json"):
        connect(Settings(url=url, engine_kind="opensearch")).request("GET", "/x")


def test_opensearch_is_recognised_without_the_monitor_privilege():
    no_handler = Response(400, b'{"error": "no handler found for uri"}')
    with scripted([], FORBIDDEN, no_handler) as url:
        assert connect(Settings(url=url)).kind == "opensearch"


@pytest.mark.parametrize("may_monitor", [True, False])
def test_serverless_is_refused_before_anything_is_written(cli, may_monitor):
    about = Response(200, b'{"version": {"build_flavor": "serverless"}}', ELASTIC)
    reason = "Request for uri [/x] exists but is not available when running in serverless mode"
    gone, seen = error(410, "api_not_available_exception", reason=reason), []
    with scripted(seen, *([about] if may_monitor else [FORBIDDEN, OK, gone])) as url:
        result = cli("load", "x", ARTICLE, "--url", url)
    assert result.exit_code == 1
    assert "Serverless, which keyterms does not support" in " ".join(result.stderr.split())
    assert {request.method for request in seen} == {"GET"}


@pytest.mark.parametrize("media_type", ["text/html", "application/json", "image/png"])
def test_some_other_server_is_told_apart(media_type):
    page = Response(200, b"<html>", {"content-type": media_type})
    with scripted([], page) as url, pytest.raises(ClusterError, match="does not answer like"):
        connect(Settings(url=url)).request("GET", "/x")


@KINDS
def test_a_slow_cluster_names_the_timeout(kind):
    with serving(lambda _: time.sleep(0.5)) as url, pytest.raises(ClusterError, match="_TIMEOUT"):
        connect(Settings(url=url, timeout=0.05, engine_kind=kind)).request("GET", "/")


@KINDS
def test_a_search_outlasts_overload_a_proxy_error_and_a_dropped_connection(kind):
    seen, proxy_error = [], Response(502, b"", {})
    with scripted(seen, None, error(429, "rejected"), proxy_error, OK) as url:
        assert connect(Settings(url=url, engine_kind=kind)).search("x", {})
    assert len(seen) == 4
    assert "allow_partial_search_results=false" in seen[0].target


@pytest.mark.parametrize("target", ["/_search/scroll", "/x/_doc", "/x/_update/1", "/x/_rollover"])
@pytest.mark.parametrize("fault", [None, error(504, "timeout")])
def test_a_request_that_may_have_arrived_is_not_repeated_if_that_could_do_harm(target, fault):
    seen = []
    with scripted(seen, error(429, "rejected"), fault, OK) as url, pytest.raises(ClusterError):
        connect(Settings(url=url, engine_kind="opensearch")).request("POST", target, body={})
    assert len(seen) == 2


def test_a_server_that_only_drops_connections_is_soon_given_up():
    seen = []
    with scripted(seen, None) as url, pytest.raises(ClusterError, match="needs https://"):
        connect(Settings(url=url)).request("GET", "/")
    assert len(seen) == 4


def test_too_many_buckets_is_not_repeated():
    seen, cause = [], {"type": "too_many_buckets_exception"}
    refusal = error(503, "search_phase_execution_exception", root_cause=[], caused_by=cause)
    with scripted(seen, refusal) as url, pytest.raises(Refusal) as raised:
        connect(Settings(url=url, engine_kind="opensearch")).search("x", {})
    assert len(seen) == 1
    assert pickle.loads(pickle.dumps(raised.value)).kind == "too_many_buckets_exception"


@pytest.mark.parametrize("cancelled", [True, False])
def test_retries_end_on_cancel_or_when_time_is_up(cancelled):
    cancel = threading.Event()
    if cancelled:
        cancel.set()
    with scripted([], error(429, "rejected")) as url, pytest.raises(Refusal, match="overloaded"):
        settings = Settings(url=url, retry_seconds=10_000 if cancelled else 0.2)
        connect(settings, cancel).request("GET", "/")


def test_of_the_items_200_429_and_400_only_the_429_is_sent_again():
    def items(*statuses):
        body = {"items": [{"index": {"status": status}} for status in statuses]}
        return Response(200, json.dumps(body).encode())

    seen = []
    with scripted(seen, items(200, 429, 400), items(201)) as url:
        cluster = connect(Settings(url=url, engine_kind="opensearch"))
        outcomes = cluster.bulk((Action("index", "x", id, {}) for id in "abc"), may_create=True)
    assert [outcome.status for outcome in outcomes] == [200, 201, 400]
    assert seen[1].body == b'{"index":{"_index":"x","_id":"b"}}\n{}\n'


def test_a_bulk_request_past_a_proxys_limit_is_split(node_url, index):
    def limited(request):
        return Response(413) if len(request.body) > 500 else forward(node_url, request)

    with serving(limited) as url:
        texts = ["a" * 300, "b" * 900, "c" * 300]
        actions = [Action("index", index, text[0], {"text": text}) for text in texts]
        outcomes = connect(Settings(url=url)).bulk(actions, may_create=True)
    assert [outcome.status for outcome in outcomes] == [201, 413, 201]


@pytest.mark.needs_module("x-pack-security")
def test_elasticsearch_is_spoken_to_through_the_official_client(cli, node_url, cluster, index):
    seen = []
    with serving(lambda sent: seen.append(sent) or forward(node_url, sent)) as url:
        assert cli("load", index, ARTICLE, "--url", url).exit_code == 0
    assert cluster.request("GET", path(index, "_count"))["count"] == 1
    assert {request.headers["user-agent"].split("/")[0] for request in seen[1:]} == {
        "elasticsearch-py"
    }
    (bulk,) = (request for request in seen if request.target == "/_bulk")
    assert bulk.headers["content-type"].endswith("+x-ndjson; compatible-with=8")
