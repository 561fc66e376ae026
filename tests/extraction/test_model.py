import pickle

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from features.candidates.batches import find_candidates
from features.families import FEATURES
from features.families.finalists import Finalists
from indexer import Document, Extractor, Model, archive
from indexer.errors import FormatError
from indexer.ranking.model import FORMAT_VERSION, Columns, logistic
from indexer.training import trees
from indexer.training.network import fit_networks


@pytest.fixture(scope="module")
def examples():
    generator = np.random.default_rng(0)
    columns = generator.normal(size=(3, 2000)).astype(np.float32)
    chosen = columns[0] * columns[1] + generator.normal(size=2000) > 0
    return trees.Examples(("a", "b", "c"), columns, chosen, np.ones(2000))


def test_boosted_trees_predict_as_scikit_learn_does(examples):
    options = {"max_iter": 20, "max_depth": 4}
    theirs = HistGradientBoostingClassifier(early_stopping=False, random_state=0, **options)
    expected = theirs.fit(examples.columns.T, examples.chosen).decision_function(examples.columns.T)
    assert trees.boost(examples, **options).predict(examples.columns) == pytest.approx(
        expected, abs=1e-4
    )


# The deeper forest has more leaves, and more thresholds for a feature, than a byte can number.
@pytest.mark.parametrize("depth", [1, 5, 8, 12])
def test_bagged_trees_predict_as_scikit_learn_does(examples, depth):
    theirs = BaggingClassifier(DecisionTreeClassifier(max_depth=depth), 8, random_state=0)
    expected = theirs.fit(examples.columns.T, examples.chosen).predict_proba(examples.columns.T)
    ours = trees.bag(examples, trees=8, max_depth=depth).predict(examples.columns)
    assert ours == pytest.approx(expected[:, 1], abs=1e-5)


def test_the_features_contributions_add_up_to_the_prediction(examples):
    forest = trees.boost(examples, max_iter=20, max_depth=4)
    start = forest.bias + forest.values[:, 0].sum()
    explained = start + forest.contributions(examples.columns[:, 7]).sum()
    assert explained == pytest.approx(forest.predict(examples.columns)[7], abs=1e-4)


def test_a_saved_model_and_a_worker_s_copy_give_the_same_terms(example_documents):
    expected = Extractor().analyse(example_documents)
    loaded = Model.from_bytes(Model.packaged().to_bytes(), "the copy")
    assert Extractor(loaded).analyse(example_documents) == expected
    assert pickle.loads(pickle.dumps(Extractor())).analyse(example_documents) == expected


@pytest.mark.parametrize("style", ["author", "indexer"])
def test_a_score_is_the_term_s_own(example_documents, style):
    paper = "\n".join(f"{each.title}. {each.abstract}" for each in example_documents)
    model = Model.packaged().in_style(style)
    for document in (Document(text=paper), *example_documents[:10]):
        (batch,) = find_candidates([document])
        columns, first_scores, (winners,) = Extractor()._rank(model, batch.terms, 15, 0)
        finalists = Finalists.of(columns.context, first_scores)
        logits = model.later_logits(model.later_inputs(columns, finalists), len(finalists.rows))
        own = dict(zip(finalists.rows, logistic(logits), strict=True))
        scores = [keyterm.score for keyterm in winners.values()]
        assert scores == pytest.approx([own[row] for row in winners], abs=1e-4)


def test_the_network_learns_calibrated_chances_and_explains_them(examples):
    columns = np.exp(examples.columns)
    (network,) = fit_networks(examples._replace(columns=columns), distil=True)
    logits = network.predict(columns)
    truth = norm.cdf(examples.columns[0] * examples.columns[1])
    assert np.abs(logistic(logits) - truth).mean() < 0.08
    assert network.predict(columns[:, 70:71].copy())[0] == logits[70]
    one, other = (network.contributions(columns[:, row]).sum() for row in (3, 7))
    assert one - other == pytest.approx(logits[3] - logits[7], abs=0.1)
    assert np.isfinite(network.predict(np.full((3, 1), np.inf, np.float32))).all()


def test_the_packaged_model_is_within_its_size_limit():
    assert len(Model.packaged().to_bytes()) <= 30_000_000


def test_a_model_that_is_cut_short_is_refused(cli, article, tmp_path):
    data = Model.packaged().to_bytes()
    (tmp_path / "half.model").write_bytes(data[: len(data) // 2])
    result = cli("extract", article, "--model", tmp_path / "half.model")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "half.model is cut short" in result.stderr


def test_a_model_of_a_newer_format_is_refused():
    with pytest.raises(FormatError, match="Upgrade keyterms"):
        Model.from_bytes(archive.pack("model", FORMAT_VERSION + 1, {}), "new.model")


def test_a_feature_is_the_same_for_the_finalists_alone(example_documents):
    extractor, names = Extractor(), list(FEATURES)
    terms = next(find_candidates(example_documents)).terms
    context = extractor.model.context(terms, extractor.statistics, extractor.lexicon)
    finalists = Finalists.of(context, np.random.default_rng(0).random(len(terms), np.float32))
    alone = Columns(context).of_finalists(names, finalists)
    among_all = Columns(context).of_candidates(names)[:, finalists.rows]
    assert len(finalists.rows) < len(terms)
    assert [name for name, a, b in zip(names, alone, among_all, strict=True) if any(a != b)] == []
