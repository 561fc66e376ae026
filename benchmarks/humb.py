"""The paper's system and its ablation table, on the SemEval-2010 test set.

python -m benchmarks.humb ../shared/data
"""

import sys
from dataclasses import replace

from benchmarks import corpora
from features.statistics import KEYWORDS, Statistics, tally_keywords
from features.statistics.context import Context
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from indexer import Model
from indexer.ranking.model import Columns
from indexer.ranking.selection import select
from indexer.training.examples import answers, collection_of, label, split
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
    acm, packaged = Statistics.count(tallies, HUMB_LEAST), Model.packaged().backgrounds["en"]
    phrases = packaged.statistics.phrases
    values = phrases.values.copy()
    values[:, KEYWORDS] = acm.phrases.look_up(phrases.ids)[KEYWORDS]
    statistics = replace(packaged.statistics, phrases=Table(phrases.ids, values), pairs=acm.pairs)
    return replace(packaged, statistics=statistics)


def f1_without(omitted, training, test, background):
    lexicon = Lexicon.merge([])
    tallies = [[tally for batch in fold for tally in batch.tallies] for fold in (*training, test)]
    known = [collection_of(tallies[:-1], fold, HUMB_LEAST) for fold in range(len(training))]
    prepared = [
        TrainingBatch(batch, Context(batch.terms, background, collection, lexicon))
        for fold, collection in zip(training, known, strict=True)
        for batch in fold
    ]
    model = train_humb(prepared, {"en": background}, omitted if omitted in HUMB_FEATURES else "")
    # The test documents carry no keywords, so only their document frequencies are counted.
    collection = collection_of(tallies, -1, HUMB_LEAST)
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
    semeval, nus = (
        [list(label(fold)) for fold in split(corpora.keyworded(data, name))]
        for name in ("semeval2010-train", "nus-train")
    )
    both = [one + other for one, other in zip(semeval, nus, strict=True)]
    unlabelled = [
        replace(each, keywords=()) for each in corpora.documents(data, "semeval2010-test")
    ]
    test, background = list(label(unlabelled)), archive_of(data)
    print("| Without | The paper | Here |\n|---|---|---|")
    for omitted, published in PUBLISHED.items():
        training = semeval if omitted == "NUS data" else both
        f1 = f1_without(omitted, training, test, background)
        print(f"| {omitted} | {published} | {f1} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
