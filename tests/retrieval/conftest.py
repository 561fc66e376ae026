import json

import pytest

from indexer.cluster import Action


@pytest.fixture
def jsonl(tmp_path):
    def write(records, name="records.jsonl"):
        file = tmp_path / name
        file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        return file

    return write


@pytest.fixture
def fill(cluster, index, cli, jsonl):
    """Loads records and runs the indexer. With a `body`, the index is one that its owner made."""

    def fill(records, *run_options, body=None, run=True):
        if body is None:
            assert cli("load", index, jsonl(records)).exit_code == 0
        else:
            cluster.create_index(index, body)
            actions = (Action("index", index, record["id"], record) for record in records)
            assert all(
                outcome.ok
                for outcome in cluster.bulk(actions, params={"refresh": True}, may_create=True)
            )
        if run:
            result = cli("run", index, *run_options)
            assert result.exit_code == 0, result.stderr

    return fill


@pytest.fixture
def found(cli, index):
    """The ids that `search` or `similar` lists, best first."""

    def found(command, *arguments, index=index):
        result = cli(command, index, *arguments, "--format", "json")
        assert result.exit_code == 0, result.stderr
        return [hit["id"] for hit in json.loads(result.stdout)["hits"]]

    return found


@pytest.fixture
def papers():
    return [
        {
            "id": "zeolite",
            "title": "Zeolite membranes for gas separation",
            "abstract": "We grow zeolite membranes on alumina. The zeolite membranes separate "
            "carbon dioxide from methane, and gas separation improves with pressure.",
            "date": "2015-03-02",
            "classes": ["B01D 71/02"],
        },
        {
            "id": "polymer",
            "title": "Polymer membranes for water treatment",
            "abstract": "Polymer membranes foul during water treatment. A coating keeps polymer "
            "membranes clean.",
            "date": "2018-12-31T18:30:00Z",
            "classes": ["B01D71/56", "C02F1/44"],
        },
        {
            "id": "cell",
            "title": "Lipids of the cell",
            "abstract": "Lipid rafts organise proteins. Lipid rafts drift in a membrane.",
            "date": "2021-06-01",
        },
        {
            "id": "defined",
            "title": "Support vector machines for text",
            "abstract": "A support vector machine (SVM) sorts news. The SVM beats naive Bayes.",
        },
        {
            "id": "spelt out",
            "title": "Training support vector machines",
            "abstract": "Support vector machines are slow to train. We train a support vector "
            "machine in linear time.",
        },
        {
            "id": "radio",
            "title": "Scheduling in 802.11ax <script>alert(1)</script> [bold]networks",
            "abstract": "A scheduler in C++ and Node.js for 802.11ax {{7*7}} access points.",
            "text": f"{'Stations contend for airtime. ' * 50}A quokka chewed the cable.",
        },
    ]
