"""The features from which trees judge a possible label."""

import numpy as np

from features.kernels import Column, Floats
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS, Statistics
from indexer.neighbours.candidates import PRIOR_WEIGHT, Candidates
from indexer.neighbours.phrases import highest, within
from indexer.neighbours.sample import Total

# More of these never lowers a score, which keeps the trees sound under another model.
RISING = (
    *("score", "in_title", "words_in_title", "words_in_opening", "mentions", "mean_score"),
    *("term_vote", "keyword_vote", "nearest_voter", "keywords", "general_keywords"),
    *("chosen_over_expected", "keywords_over_expected", "general_keyphraseness"),
    *("keywords_over_holders", "score_over_holders", "titles_over_holders"),
)


def evidence(
    labels: Candidates, statistics: Statistics, background: Statistics
) -> dict[str, Column]:
    score = np.zeros(len(labels), np.float32)
    score[: len(labels.terms)] = [term.score for term in labels.terms]
    # The share of the documents that hold the phrase, this one aside.
    holders = np.maximum(statistics.phrases.look_up(labels.ids)[TERMS] - 1, 0) / (
        statistics.size + 1
    )
    return (
        _in_the_document(labels, score)
        | _among_neighbours(labels)
        | _in_the_collection(labels, score, holders)
        | _in_general(labels, background, holders)
    )


def _in_the_document(labels: Candidates, score: Floats) -> dict[str, Column]:
    document, openings, phrases = labels.document, labels.openings, labels.phrases
    whole = within(document, labels.ids)
    length = np.maximum(phrases.lengths, 1)
    words = within(document[phrases.text], phrases.words.stem)
    in_opening = within(openings.document, openings.words.stem)
    word_place = highest(in_opening, 1 + openings.in_title, words)
    word_score = highest(words, score[phrases.text], words)

    def mean(of_words: Column) -> Column:
        return np.bincount(phrases.text, of_words, len(labels)) / length

    return {
        "score": score,
        "best_score": highest(document, score, document),
        "sum_of_scores": np.bincount(document, score)[document],
        "words": length,
        "in_title": highest(within(*openings.title_ngrams), 1, whole),
        "opens_title": highest(within(*openings.title_starts), 1, whole),
        "title_length": openings.lengths[2 * document],
        "words_in_title": mean(word_place == 2),
        "words_in_opening": mean(word_place > 0),
        "score_of_words": mean(word_score),
        "mentions": labels.mentions,
        "score_of_longer": labels.of_longer(score),
        "score_of_shorter": labels.of_shorter(score),
        "keywords_of_longer": labels.of_longer(labels.keyword_vote),
    }


def _among_neighbours(labels: Candidates) -> dict[str, Column]:
    near, document = labels.neighbours, labels.document
    return {
        "term_vote": labels.term_vote,
        "keyword_vote": labels.keyword_vote,
        "nearest_voter": np.append(near.vote_weight, 0)[labels.vote],
        "weight_of_neighbours": near.weight[document],
        "keyworded_neighbours": (near.keyworded_weight / (near.weight + PRIOR_WEIGHT))[document],
    }


def _in_the_collection(labels: Candidates, score: Floats, holders: Floats) -> dict[str, Column]:
    extracted, scores, keywords, expected, chosen = (labels.totals[total] for total in Total)
    others = labels.neighbours.others[labels.document] + 1
    keyworded = labels.neighbours.keyworded_others[labels.document]
    titles = np.maximum(labels.sample.titles.look_up(labels.ids)[0] - 1, 0)
    return {
        "titles_over_holders": (titles + 0.2) / (holders * others + 2),
        "mean_score": scores / (extracted + 1),
        "score_over_mean": (score + 0.02) / ((scores + 0.1) / (extracted + 1)),
        "holders": holders,
        "label_share": (keywords + scores - expected) / others,
        "keywords": keywords,
        "expected_keywords": expected,
        "chosen_over_expected": (chosen + 1) / (expected + 1),
        "keywords_over_expected": (keywords + 1) / (expected + 1),
        "keywords_over_holders": (keywords + 0.2) / (holders * keyworded + 2),
        "score_over_holders": (scores + 0.1) / (holders * others + 2),
    }


def _in_general(labels: Candidates, background: Statistics, holders: Floats) -> dict[str, Column]:
    general = background.phrases.look_up(labels.ids)
    return {
        "general_keywords": general[KEYWORDS],
        "general_keyphraseness": (general[CHOSEN] + 0.1) / (general[OFFERED] + 3),
        "holders_over_general": holders * (background.size + 1) / (general[TERMS] + 3),
    }
