import json
import random
from pathlib import Path

import pytest

from indexer.readers import read_documents

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def example_documents():
    return list(read_documents([EXAMPLES / "documents.jsonl"]))


@pytest.fixture(scope="session")
def article():
    return EXAMPLES / "article.txt"


@pytest.fixture(scope="session")
def invent_records():
    """Records whose keyword is a made-up word of their own, and never their apparent subject."""

    def invent(count):
        generator = random.Random(0)
        subjects = ["neural networks", "image retrieval", "data mining", "cloud computing"]
        records = []
        for number in range(count):
            one, other = generator.sample(subjects, 2)
            name = "".join(generator.choice("bdklmt") + generator.choice("aou") for _ in range(5))
            abstract = (
                f"We apply {one} to {other}. Both {one} and {other} raise the accuracy of "
                f"a recommender system with a graph database. The samples came from {name}."
            )
            title = f"{one} and {other}, part {number}"
            records.append({"id": number, "title": title, "abstract": abstract, "keywords": [name]})
        return records

    return invent


@pytest.fixture
def write_records(tmp_path):
    def write(records):
        path = tmp_path / "records.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write
