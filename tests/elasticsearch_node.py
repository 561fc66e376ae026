"""A real Elasticsearch on loopback, with TLS, logins and a trial licence.

It is the server that Elastic publishes for plugin authors' tests, fetched with Maven. It has
security but few other modules: no Painless, reindex, ingest processors or data streams.
"""

import hashlib
import os
import secrets
import shutil
import subprocess
import tempfile
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import trustme
from platformdirs import user_cache_path

from indexer.cluster.node import LocalNode, account
from indexer.cluster.node.programs import JDK, Programs, install_packages, readable_by_all
from indexer.settings import Settings

NEWEST_VERSION = "9.5.4"
ARTIFACT = "org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip"
# Outlives a session, so that the programs are downloaded once.
NODES_HOME = user_cache_path("keyterms-tests")
# One certificate and one superuser for all the nodes of this machine's user.
_SECRETS = NODES_HOME / "elasticsearch-secrets"
CA_FILE = Path(os.environ.get("KEYTERMS_TEST_CA_FILE") or _SECRETS / "ca.pem")
_USER = "tester"
_PLUGIN = Path(__file__).with_name("AnalysisParts.java")

_SECURITY = {
    "xpack.security.enabled": True,
    "xpack.security.http.ssl.enabled": True,
    "xpack.security.http.ssl.key": "node.key",
    "xpack.security.http.ssl.certificate": "node.pem",
    # Document- and field-level security need it.
    "xpack.license.self_generated.type": "trial",
}


class ElasticsearchNode(LocalNode):
    """Its `url()` holds the superuser's login, and its certificate is signed by `CA_FILE`."""

    engine = "Elasticsearch"
    variable_prefix = "ES"

    def process(self):
        """The server, or its launcher while there is no server: killing that one stops nothing."""
        launcher = super().process()
        with suppress(psutil.Error):
            for child in launcher.children() if launcher else ():
                if any(word.endswith("bootstrap.Elasticsearch") for word in child.cmdline()):
                    return child
        return launcher

    def stop(self):
        was_running = super().stop()
        super().stop()  # the launcher
        return was_running

    def url(self):
        plain = super().url()
        return plain and plain.replace("http://", f"https://{_USER}:{_password()}@")

    def settings(self):
        return Settings(url=self.url(), ca_file=CA_FILE)

    def _install(self, folder):
        java = folder / "elasticsearch-java"
        programs = Programs(folder / f"elasticsearch-{self.version}", java / "lib" / "jvm")
        with readable_by_all():
            if not (java / "installed").exists():
                install_packages([JDK], java)
                (java / "installed").touch()
            if not programs.engine.exists():
                _download(self.version, programs.engine)
            _add_plugin(programs, self.version)
        return programs

    def _environment(self, programs):
        return super()._environment(programs) | {"ES_TMPDIR": str(self.folder / "tmp")}

    def _configure(self, programs):
        LocalNode._configure(replace(self, options=_SECURITY | self.options), programs)
        if not _SECRETS.exists():
            _make_secrets()
        config = self.folder / "config"
        for name in ("node.key", "node.pem"):
            shutil.copy(_SECRETS / name, config)
        (config / "users").write_text(f"{_USER}:{_hashed(_password())}\n")
        (config / "users_roles").write_text(f"superuser:{_USER}\n")
        account.hand_over(config)


def _download(version, destination):
    if not shutil.which("mvn"):
        raise RuntimeError("Elasticsearch is fetched with Maven. Install it: apt install maven")
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix="download-") as scratch:
        artifact = f"-Dartifact={ARTIFACT.format(version=version)}"
        maven = ["mvn", "--quiet", "--batch-mode", "dependency:copy"]
        subprocess.run([*maven, artifact, f"-DoutputDirectory={scratch}"], cwd=scratch, check=True)
        shutil.unpack_archive(Path(scratch, f"{destination.name}.zip"), scratch)
        unpacked = Path(scratch, destination.name)
        for script in (unpacked / "bin").iterdir():
            script.chmod(0o755)
        (unpacked / "plugins").mkdir(exist_ok=True)
        unpacked.rename(destination)


def _add_plugin(programs, version):
    plugin = programs.engine / "plugins" / "analysis-parts"
    built_from = plugin / _PLUGIN.name
    if built_from.exists() and built_from.read_bytes() == _PLUGIN.read_bytes():
        return
    plugin.mkdir(exist_ok=True)
    tools, jar = programs.jdk / "bin", plugin / "plugin.jar"
    with tempfile.TemporaryDirectory() as classes:
        libraries = ["-proc:none", "-classpath", programs.engine / "lib" / "*"]
        subprocess.run([tools / "javac", *libraries, "-d", classes, _PLUGIN], check=True)
        subprocess.run([tools / "jar", "--create", "--file", jar, "-C", classes, "."], check=True)
    (plugin / "plugin-descriptor.properties").write_text(
        f"name={plugin.name}\nclassname={_PLUGIN.stem}\ndescription=For tests\n"
        f"version=1\njava.version=21\nelasticsearch.version={version}\n"
    )
    shutil.copyfile(_PLUGIN, built_from)


def _make_secrets():
    folder, authority = Path(tempfile.mkdtemp(dir=NODES_HOME)), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    issued.private_key_pem.write_to_path(folder / "node.key")
    issued.cert_chain_pems[0].write_to_path(folder / "node.pem")
    (folder / "password").write_text(secrets.token_hex(16))
    folder.rename(_SECRETS)


def _password():
    return (_SECRETS / "password").read_text()


def _hashed(password, rounds=10_000):
    """As `elasticsearch-users` would write it, without the wait for another JVM."""
    salt = os.urandom(32)
    key = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds, 32)
    return f"{{PBKDF2}}{rounds}${b64encode(salt).decode()}${b64encode(key).decode()}"
