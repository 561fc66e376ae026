"""Quality as users get it: `load`, `run`, and `keyterms.terms` read back from the index.

    python -m benchmarks.indexed_quality ../shared/data semeval2010-test inspec-test

It uses the configured cluster, else the local node, and scores with the independent scorer.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.indexing import measure, scratch_cluster
from indexer.cluster.documents import scroll
from indexer.stored.load import load_documents


def main(data, *names):
    for name in names:
        with scratch_cluster() as cluster, tempfile.NamedTemporaryFile("w") as predictions:
            index = f"{cluster.settings.state_prefix}-{name}"
            load_documents(cluster, index, corpora.documents(data, name), print, lambda *_: None)
            measure(cluster, "run", index)
            for hits in scroll(cluster, index, {"_source": ["keyterms.terms"]}, 500):
                for hit in hits:
                    line = {"id": hit["_id"], "keyterms": hit["_source"]["keyterms"]["terms"]}
                    print(json.dumps(line), file=predictions, flush=True)
            print(name, flush=True)
            scorer, gold = Path(data).parent / "tools/score.py", corpora.keyphrase_file(data, name)
            subprocess.run([sys.executable, scorer, gold, predictions.name], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
