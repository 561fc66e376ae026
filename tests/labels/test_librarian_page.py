"""The commands of docs/librarian.md, in their order."""

import json
import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_examples_run_as_they_stand_on_the_page(cli, cluster, index, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "librarian.md").read_text(encoding="utf-8")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    published = {}
    for kind, example in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "csv":
            assert Path("labels.csv").read_text("utf-8-sig").split()[0] == example.split()[0]
            Path("labels.csv").write_text(example)
            continue
        for line in example.splitlines():
            command, _, file = line.replace(" papers", f" {index}").partition(" > ")
            result = cli(*shlex.split(command)[1:])
            assert result.exit_code == 0, (line, result.stderr)
            if file:
                Path(file).write_text(result.stdout, "utf-8")
            if line.endswith("publish papers approved"):
                published = json.loads(cli("facets", index, "--format", "json").stdout)
    assert {value["label"] for value in published["values"]} == {
        *("lithium-ion batteries", "carbon capture", "zeolite membranes", "machine learning"),
        *("3D printing", "genome editing", "Escherichia coli"),
    }
    assert "energy technology" in {subject["label"] for subject in published["subjects"]}
