"""The main job on a secured Elasticsearch, with no more than `es_templates/role.json` allows."""

import pytest

from es_templates import load_template
from indexer.cluster import connect, path
from indexer.settings import load_settings
from indexer.stored.privileges import hides_fields
from tests.sync.owner import eventually, papers, text_on

pytestmark = pytest.mark.needs_module("x-pack-security")

NO_SECRET = {"field_security": {"grant": ["*"], "except": ["n"]}}
FIRST_SIX = {"query": {"range": {"n": {"lt": 6}}}}


@pytest.fixture
def owner(lone_index):
    return lone_index.create(aliases={lone_index.name + "-live": {}}).put(papers(12))


@pytest.fixture
def role_for(settings):
    """The shipped role, with these names in place of "papers" and this test's state prefix."""

    def make(*names):
        role = load_template("role")
        source, ours = role["indices"]
        source["names"], ours["names"] = list(names), [f"{settings.state_prefix}-*"]
        return role

    return make


@pytest.fixture
def log_in(cluster, settings, monkeypatch):
    """`log_in(*roles)` makes the commands, but not the owner, use an API key or a user."""
    name, made = settings.state_prefix, []

    def put(kind, name, body):
        made.append(path("_security", kind, name))
        cluster.request("PUT", made[-1], body=body)

    def switch(*roles, as_user=False):
        named = {f"{name}-{number}": role for number, role in enumerate(roles)}
        monkeypatch.setenv("KEYTERMS_URL", cluster.address)
        if as_user:
            for role_name, role in named.items():
                put("role", role_name, role)
            put("user", name, {"password": name, "roles": list(named)})
            monkeypatch.setenv("KEYTERMS_USERNAME", name)
            monkeypatch.setenv("KEYTERMS_PASSWORD", name)
        else:
            key = {"name": name, "expiration": "1h", "role_descriptors": named}
            encoded = cluster.request("POST", "/_security/api_key", body=key)["encoded"]
            monkeypatch.setenv("KEYTERMS_API_KEY", encoded)

    yield switch
    for target in made:
        cluster.request("DELETE", target)


@pytest.fixture
def output(cli):
    def call(*arguments, exit_code=0):
        result = cli(*arguments)
        assert result.exit_code == exit_code, result.output
        return " ".join(result.output.split())

    return call


@pytest.mark.parametrize("suffix", ["", "-live"], ids=["index", "alias"])
def test_the_main_job_needs_only_our_role(owner, role_for, log_in, output, run, watching, suffix):
    name, before = owner.name + suffix, owner.sources()
    log_in(role_for(*{owner.name, name}))

    report = output("doctor", name)
    assert "Elasticsearch" in report and "This role has all that is needed" in report
    assert "warning" not in report
    assert run(name)["written"] == 12
    with watching(name) as watch:
        owner.put({"new": {"text": text_on("heat pump")}})
        eventually(lambda: watch.done() or "heat pump" in (owner.terms()["new"] or ()))
    assert watch.result().counts.written >= 1
    assert "zeolite membrane" in output("facets", name)
    assert '"new"' in output("search", name, "heat pump", "--format", "json")

    assert "wind turbine" in owner.terms()["2"]
    output("curate", "block", name, "wind turbine")
    assert "wind turbine" not in owner.terms()["2"]

    output("undo", name)
    owner.delete("new")
    assert owner.sources() == before


def test_doctor_names_the_index_behind_an_alias_that_needs_privileges(
    owner, role_for, log_in, output
):
    alias, before = owner.name + "-live", owner.state()
    log_in(role_for(alias))
    assert f'view_index_metadata on "{owner.name}"' in output("doctor", alias, exit_code=1)
    assert "keyterms doctor" in output("run", alias, exit_code=1)
    assert owner.state() == before


def test_doctor_names_a_missing_privilege(owner, role_for, log_in, output):
    role = role_for(owner.name)
    role["indices"][0]["privileges"].remove("index")
    log_in(role)
    assert f'Grant index on "{owner.name}"' in output("doctor", owner.name, exit_code=1)


def test_a_role_without_the_feed_scans(owner, role_for, log_in, output, run):
    role = role_for(owner.name)
    for privilege in ("monitor", "maintenance"):
        role["indices"][0]["privileges"].remove(privilege)
    log_in(role)
    assert "every run reads every document" in output("doctor", owner.name)
    assert run(owner)["written"] == 12


def test_a_wrong_key_is_told_so(owner, log_in, output, monkeypatch):
    log_in({})
    monkeypatch.setenv("KEYTERMS_API_KEY", "d3Jvbmc6a2V5")
    assert "needs other credentials" in output("run", owner.name, exit_code=1)


@pytest.mark.parametrize(
    ("limit", "split", "as_user", "copies"),
    [
        (FIRST_SIX, False, False, 6),
        (NO_SECRET, False, False, 12),
        (NO_SECRET, True, False, 12),
        (NO_SECRET, True, True, 12),
    ],
    ids=["documents", "fields", "fields, a key's second role writes", "a user's second role"],
)
def test_a_role_that_hides_something_is_refused_and_into_works(
    owner, role_for, log_in, output, run, settings, limit, split, as_user, copies
):
    role, before = role_for(owner.name), owner.state()
    role["indices"][0] |= limit
    writer = {"indices": [{"names": [owner.name + "*"], "privileges": ["index", "delete"]}]}
    log_in(role, *[writer] * split, as_user=as_user)

    for command in ("doctor", "run"):
        refusal = output(command, owner.name, exit_code=1)
        assert "field-level security" in refusal and "--into" in refusal
    assert run(owner, "--into", f"{settings.state_prefix}-copies")["written"] == copies
    assert owner.state() == before


@pytest.mark.parametrize("as_user", [False, True])
@pytest.mark.parametrize(
    ("second", "hidden"),
    [
        ({"privileges": ["index"]}, True),
        ({"privileges": ["read"]}, False),
        ({"privileges": ["read"], "field_security": {"grant": ["*"], "except": []}}, False),
    ],
)
def test_fields_count_as_hidden_when_the_server_hides_them(
    owner, role_for, log_in, as_user, second, hidden
):
    role = role_for(owner.name)
    role["indices"][0] |= NO_SECRET
    log_in(role, {"indices": [{"names": [owner.name + "*"], **second}]}, as_user=as_user)
    limited = connect(load_settings())
    source = limited.request("GET", path(owner.name, "_source", "1"))
    assert hides_fields(limited, owner.name) == ("n" not in source) == hidden
