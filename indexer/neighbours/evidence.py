"""The features by which a possible label is judged."""

import numpy as np

from features.kernels import Column, Floats
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS
from features.statistics.background import LISTED, Listed
from features.text.headings import Zone
from features.text.scanner import Case
from indexer.neighbours.candidates import PRIOR_WEIGHT, LabelCandidates
from indexer.neighbours.phrases import highest, totals, within
from indexer.neighbours.sample import Total

Features = dict[str, Column]

# These are also given for the labels that contain it, and for those that it contains.
_OF_NESTED = "score", "term_vote", "keyword_vote", "holders", "label_share", "keywords_over_holders"


def evidence(labels: LabelCandidates) -> Features:
    collection = labels.context.collection
    # The share of the documents that hold the phrase, this one aside.
    holding = collection.phrases.look_up(labels.ids)[TERMS] - (labels.score > 0)
    holders = np.maximum(holding, 0) / (collection.size + 1)
    found = (
        _in_the_document(labels)
        | _of_its_words(labels)
        | _among_neighbours(labels)
        | _in_the_collection(labels, holders)
        | _in_general(labels, holders)
    )
    for name in _OF_NESTED:
        found[f"{name}_of_longer"] = labels.of_longer(found[name])
        found[f"{name}_of_shorter"] = labels.of_shorter(found[name])
    return found


def _in_the_document(labels: LabelCandidates) -> Features:
    terms, document, score = labels.context.terms, labels.document, labels.score
    in_title = labels.of_text(terms.zone_counts[Zone.TITLE])
    first = labels.of_text(terms.first_offset + 1)
    frequency = labels.of_text(terms.pooled_frequency)
    return {
        "score": score,
        "odds": score / (1.001 - score.clip(max=1)),
        "best_score": highest(document, score, document),
        "sum_of_scores": np.bincount(document, score)[document],
        "words": labels.phrases.lengths,
        "frequency": frequency,
        "whole": labels.of_text(terms.whole),
        "frequency_of_longer": labels.of_longer(frequency),
        "in_title": in_title > 0,
        "opens_title": (in_title > 0) & (first == 1),
        "first_offset": first,
        "document_length": terms.lengths[document],
        "has_acronym": labels.of_text(terms.definition >= 0),
        "capitalised": labels.of_text(terms.case_counts[Case.CAPITALISED] / terms.frequency),
        "acronym_case": labels.of_text(terms.case_counts[Case.ACRONYM] / terms.frequency),
    }


def _of_its_words(labels: LabelCandidates) -> Features:
    terms, phrases, words = labels.context.terms, labels.phrases, labels.words
    holder = np.arange(len(terms.lengths)).repeat(terms.lengths)
    count, in_title = totals(
        within(holder, terms.words.stem), [None, terms.zones == Zone.TITLE.value], words
    )
    as_term, as_keyword = labels.word_shares()
    of_words = {
        "count": count,
        "in_title": in_title > 0,
        "score": highest(words, labels.score[phrases.phrase], words),
        "term_vote": as_term,
        "keyword_vote": as_keyword,
    }
    means = {f"mean_word_{name}": phrases.mean(values) for name, values in of_words.items()}
    return means | {f"least_word_{name}": phrases.least(v) for name, v in of_words.items()}


def _among_neighbours(labels: LabelCandidates) -> Features:
    near, document = labels.neighbours, labels.document
    return {
        "term_vote": labels.shares.term,
        "keyword_vote": labels.shares.keyword,
        "expected_vote": labels.shares.expected,
        "voters": labels.voters,
        "nearest_voter": np.append(near.vote_weight, 0)[labels.vote],
        "weight_of_neighbours": near.weight[document],
        "keyworded_neighbours": (near.keyworded_weight / (near.weight + PRIOR_WEIGHT))[document],
    }


def _in_the_collection(labels: LabelCandidates, holders: Floats) -> Features:
    extracted, scores, keywords, expected, chosen = (labels.totals[total] for total in Total)
    others = labels.neighbours.others[labels.document] + 1
    keyworded = labels.neighbours.keyworded_others[labels.document]
    own_title = labels.of_text(labels.context.terms.zone_counts[Zone.TITLE]) > 0
    titles = np.maximum(labels.sample.titles.look_up(labels.ids)[0] - own_title, 0)
    return {
        "titles_over_holders": (titles + 0.2) / (holders * others + 2),
        "mean_score": scores / (extracted + 1),
        "score_over_mean": (labels.score + 0.02) / ((scores + 0.1) / (extracted + 1)),
        "holders": holders,
        "label_share": (keywords + scores - expected) / others,
        "keywords": keywords,
        "expected_keywords": expected,
        "chosen_over_expected": (chosen + 1) / (expected + 1),
        "keywords_over_expected": (keywords + 1) / (expected + 1),
        "keywords_over_holders": (keywords + 0.2) / (holders * keyworded + 2),
        "unextracted_keywords": (keywords - chosen + 0.5) / (keywords + 1),
        "keyworded_holders": holders * keyworded,
        "score_over_holders": (scores + 0.1) / (holders * others + 2),
    }


def _in_general(labels: LabelCandidates, holders: Floats) -> Features:
    background = labels.context.background.statistics
    general = background.phrases.look_up(labels.ids)
    unmentioned = np.maximum(general[KEYWORDS] - general[CHOSEN], 0)
    return {
        "general_keywords": general[KEYWORDS],
        "general_holders": general[TERMS] / (background.size + 1),
        "general_keyphraseness": (general[CHOSEN] + 0.1) / (general[OFFERED] + 3),
        "general_unmentioned": (unmentioned + 0.1) / (general[OFFERED] + 3),
        "listed": general[LISTED].astype(np.uint8) & Listed.SUBJECT.value,
        "holders_over_general": holders * (background.size + 1) / (general[TERMS] + 3),
    }
