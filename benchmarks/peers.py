"""Quality and speed beside the installable extractors, in one run.

    python -m benchmarks.peers [DATA] [--chart docs/images/peers.svg]

Each gets the same texts, and gives 15 terms. Time is CPU time for one pass over documents that
the process has not seen, after one call to load and compile: with the first document, which is
scored but not timed.
"""

import argparse
import gc
import re
import time
from pathlib import Path

import rake_nltk
import rapid_textrank
import yake
import yake_rust

from benchmarks import corpora
from features.language import LANGUAGES
from indexer import Extractor
from indexer.training.examples import answers
from indexer.training.scoring import score

TOP = 15
K = 5
SETS = {
    "krapivin-dev": "en",
    "pmc-dev": "en",
    "acm-dev": "en",
    "taln-fr-dev": "fr",
    "mixed-de-dev": "de",
    "mixed-es-dev": "es",
    "mixed-pt-dev": "pt",
}
CHARTED = "krapivin-dev"
RAKE_CHARACTERS = 8000


def ours(language):
    extractor = Extractor()
    return lambda texts: [
        [each.term for each in terms] for terms in extractor.extract_many(texts, TOP)
    ]


def yake_rust_with(words):
    def make(language):
        peer = yake_rust.Yake(language=language, ngrams=words)
        return lambda texts: [[term for term, _ in peer.get_n_best(text, n=TOP)] for text in texts]

    return make


def yake_python(language):
    peer = yake.KeywordExtractor(lan=language, top=TOP)
    return lambda texts: [[term for term, _ in peer.extract_keywords(text)] for text in texts]


def textrank(language):
    peer = rapid_textrank.BaseTextRank(top_n=TOP, language=language)
    return lambda texts: [
        [each.text for each in peer.extract_keywords(text).phrases] for text in texts
    ]


def rake(language):
    """With our stop words and plain tokenisers, since its own need a download and are slower.

    Of twelve settings, this scored best on training papers and abstracts together.
    """
    peer = rake_nltk.Rake(
        stopwords=set(LANGUAGES[language].stop_words),
        ranking_metric=rake_nltk.Metric.WORD_DEGREE,
        max_length=2,
        sentence_tokenizer=re.compile(r"(?<=[.!?])\s").split,
        word_tokenizer=re.compile(r"\w+(?:-\w+)*'?|\S").findall,
    )

    def extract(text):
        peer.extract_keywords_from_text(text[:RAKE_CHARACTERS])
        return list(dict.fromkeys(peer.get_ranked_phrases()))[:TOP]

    return lambda texts: list(map(extract, texts))


SYSTEMS = {
    "keyterms": ours,
    "yake-rust": yake_rust_with(3),
    "yake-rust, 2 words": yake_rust_with(2),
    "yake": yake_python,
    "rapid-textrank": textrank,
    "rake-nltk, tuned": rake,
}


def measure(make, language, texts, golds):
    """F1, and milliseconds a document."""
    extract = make(language)
    predictions = extract(texts[:1])
    gc.collect()  # of what the system before left
    started = time.process_time()
    predictions += extract(texts[1:])
    milliseconds = 1000 * (time.process_time() - started) / (len(texts) - 1)
    return score(golds, predictions, K).f1.value, milliseconds


def chart(points, path):
    from matplotlib import pyplot, rcParams

    rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="tight")
    # A peer's second setting would fall on its first.
    for name, (f1, milliseconds) in points.items():
        if name.partition(",")[0] in points.keys() - {name}:
            continue
        name = name.replace(", ", ",\n")
        axes.scatter(
            1000 / milliseconds, f1, s=60, color="#0b6e4f" if name == "keyterms" else "#888"
        )
        axes.annotate(
            name, (1000 / milliseconds, f1), (0, 8), textcoords="offset points", ha="center"
        )
    axes.set(xscale="log", xlabel="Full papers a second, on one core", ylabel=f"F1@{K}, {CHARTED}")
    axes.set_ylim(0, 1.2 * max(f1 for f1, _ in points.values()))
    axes.margins(x=0.2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="../shared/data", type=Path)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--without", nargs="+", choices=list(SYSTEMS)[1:], default=())
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not there: see docs/development.md for the data.")
    for name in arguments.only:
        language = SETS[name]
        documents = corpora.documents(arguments.data, name)
        # The full stop tells the peers where a title ends.
        texts = [each.text or f"{each.title}.\n{each.abstract}" for each in documents]
        golds = [answers(each)["author"] for each in documents]
        print(f"\n| {name} | F1@{K} | ms a document | times ours |\n|---|---|---|---|")
        points = {}
        for system, make in SYSTEMS.items():
            if system in arguments.without:
                continue
            f1, milliseconds = points[system] = measure(make, language, texts, golds)
            ratio = milliseconds / points["keyterms"][1]
            print(f"| {system} | {f1:.1f} | {milliseconds:.2f} | {ratio:.2f} |", flush=True)
        if arguments.chart and name == CHARTED:
            chart(points, arguments.chart)


if __name__ == "__main__":
    main()
