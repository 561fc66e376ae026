"""Records a model that commit 5c2862e trains, for the migration test. In a checkout of that commit:

PYTHONPATH=. python PATH/TO/record_model.py PATH/TO/own.model

It keeps only the rows of the background that the article needs, and so stays small.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from features.batches import find_candidates
from features.lexicon import Lexicon
from indexer.ranking.adaptation import train

from indexer import Extractor
from indexer.readers import read_documents

(article,) = read_documents(["examples/article.txt"])
(batch,) = find_candidates([article])
words = batch.terms.words.vocabulary
needed = np.concatenate([batch.terms.ids, words["id"], words["stem"], words["suffix"]])


def cut(table):
    return table.where(np.isin(table.ids, needed))


model = train(read_documents(["examples/documents.jsonl"]), "default", Lexicon.merge([])).model
counts, usage = model.background.statistics, model.background.usage
counts = replace(counts, phrases=cut(counts.phrases), pairs=cut(counts.pairs))
model = replace(model, background=replace(model.background, statistics=counts, usage=cut(usage)))
Path(sys.argv[1]).write_bytes(model.to_bytes())
print(len(model.trained_on), Extractor(model).extract(article, top=5))
