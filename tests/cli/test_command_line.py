import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from indexer.cli.output import print_csv, print_json, print_table


def python(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [sys.executable, *arguments], stderr=subprocess.PIPE, text=True, **options
    )


def test_help_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "indexer", "--help")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "elastic_transport", "rich", "flask", "lxml"}
    assert "engine" in result.stdout


def test_the_version_is_the_packages(cli):
    assert cli("--version").stdout == f"keyterms {version('keyterms')}\n"


def test_a_wrong_call_exits_with_2(cli):
    assert cli("load").exit_code == 2
    assert cli("lode").exit_code == 2


def test_load_does_not_take_a_file_for_the_index(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Zeolite membranes")
    result = cli("load", "a.txt", "b.txt")
    assert result.exit_code == 2
    assert "keyterms load papers a.txt" in result.stderr


def test_a_closed_pipe_ends_the_command_quietly():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = python("-m", "indexer", "engine", "status", stdout=write_end)
    os.close(write_end)
    assert result.stderr == ""


@pytest.mark.parametrize("call", [("engine", "start"), ("serve", "--port", 0)])
def test_a_home_that_cannot_be_made_gives_a_message(cli, tmp_path, monkeypatch, call):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KEYTERMS_HOME", str(tmp_path / "file" / "home"))
    result = cli(*call)
    assert result.exit_code == 1
    assert "KEYTERMS_HOME" in result.stderr


# Root may write anywhere, so these stand in for folders that are read-only.
READ_ONLY_INSTALL = "import os; os.access = lambda *_, **__: False"
READ_ONLY_DISK = """
import tempfile
def refuse(*_, **__): raise PermissionError
tempfile.TemporaryFile = refuse
"""
ONE_KERNEL = """
from indexer.cli.app import app
app(["engine", "status"], standalone_mode=False)
import indexer.extractor, numpy
from features.kernels import running_total
print(running_total(numpy.arange(4)))
"""


def test_a_read_only_install_compiles_once_into_the_home(home, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    first, second = (python("-c", READ_ONLY_INSTALL + ONE_KERNEL) for _ in range(2))
    assert first.stderr.count("This happens once") == 1
    assert list((home / "kernels").rglob("*running_total*"))
    assert "[0 0 1 3 6]" in second.stdout
    assert "Compiling" not in second.stderr


def test_kernels_work_with_nowhere_to_keep_them():
    result = python("-c", READ_ONLY_DISK + ONE_KERNEL)
    assert "[0 0 1 3 6]" in result.stdout
    assert "Set NUMBA_CACHE_DIR" in result.stderr


def test_users_text_stays_text(capsys):
    text = "[bold]x[/bold] :smile: \x1b[2J\x9b \ud800"
    print_table(["term"], [[text]], title=text)
    assert capsys.readouterr().out.count("[bold]x[/bold] :smile: \ufffd[2J\ufffd \ufffd") == 2
    print_json({"term": text})
    line = capsys.readouterr().out
    assert line.isascii()
    assert json.loads(line) == {"term": text}
    print_csv(["label", "count"], [["=1+1", -1], ["a,b", 2]])
    assert capsys.readouterr().out == 'label,count\n\'=1+1,-1\n"a,b",2\n'


def test_results_are_utf_8_in_any_locale(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"title": "Gr\\u00fcn lasers", "language": "en"}')
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = ("-m", "indexer", "extract", tmp_path / "a.jsonl", "--format", "jsonl")
    result = python(*command, env=ascii_only, encoding="utf-8")
    assert json.loads(result.stdout)["title"] == "Grün lasers"
