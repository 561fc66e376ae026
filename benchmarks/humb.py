"""The paper's system and its ablation table, on the SemEval-2010 test set.

python -m benchmarks.humb ../shared/data
"""

import sys
from dataclasses import replace

from benchmarks import corpora
from features.statistics import KEYWORDS, Statistics, tally_keywords
from features.statistics.context import Background
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from indexer import Model
from indexer.ranking.model import Columns
from indexer.ranking.selection import select
from indexer.training.examples import answers, collection_of, in_folds, label
from indexer.training.presets import HUMB_FEATURES, HUMB_LEAST, TrainingBatch, train_humb
from indexer.training.scoring import score

TOP = 15
# F1@15 in Lopez and Romary (2010), without each component.
PUBLISHED = {
    "nothing": 27.5,
    "TF-IDF": 22.0,
    "first position": 25.4,
    "NUS data": 25.6,
    "phraseness": 25.9,
    "length": 26.4,
    "keywordness": 26.5,
    "structure": 26.6,
    "post-ranking": 26.6,
    "terminology": 26.9,
    "Wikipedia": 27.0,
}


def archive_of(data):
    """The packaged lexicons, and the ACM records' keywords and pairs in place of HAL's."""
    lists = [record.keywords for record in corpora.acm_records(data)]
    tallies = tally_keywords(lists, "en")
    acm, packaged = Statistics.count(tallies, HUMB_LEAST), Model.packaged().background
    phrases = packaged.statistics.phrases
    values = phrases.values.copy()
    values[:, KEYWORDS] = acm.phrases.look_up(phrases.ids)[KEYWORDS]
    statistics = replace(packaged.statistics, phrases=Table(phrases.ids, values), pairs=acm.pairs)
    return Background(statistics, packaged.usage)


def f1_without(omitted, training, test, background):
    lexicon = Lexicon.merge([])
    known = {fold: collection_of(training, fold, HUMB_LEAST) for fold in {b.fold for b in training}}
    prepared = [TrainingBatch(batch, background, known[batch.fold], lexicon) for batch in training]
    model = train_humb(prepared, background, without=omitted if omitted in HUMB_FEATURES else "")
    # The test documents carry no keywords, so only their document frequencies are counted.
    collection = collection_of(training + test, -1, HUMB_LEAST)
    golds, predictions = [], []
    for batch in test:
        columns = Columns(model.context(batch.terms, collection, lexicon))
        scores = model.rank(columns)
        if omitted != "post-ranking":
            scores = model.post_rank(columns, scores)
        golds += [answers(document)["combined"] for document in batch.documents]
        for winners in select(columns.context, scores, TOP, 0):
            predictions.append([keyterm.term for keyterm in winners.values()])
    return score(golds, predictions, TOP).f1


def main(data):
    semeval, nus = (in_folds(corpora.keyworded(data, f"{n}-train")) for n in ("semeval2010", "nus"))
    unlabelled = [
        replace(each, keywords=()) for each in corpora.documents(data, "semeval2010-test")
    ]
    test, background = list(label(unlabelled, 0)), archive_of(data)
    print("| Without | The paper | Here |\n|---|---|---|")
    for omitted, published in PUBLISHED.items():
        training = semeval if omitted == "NUS data" else semeval + nus
        f1 = f1_without(omitted, training, test, background)
        print(f"| {omitted} | {published} | {f1} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
