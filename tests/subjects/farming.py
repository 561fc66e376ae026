"""A small thesaurus, and documents about it."""

import random

from features.document import Document

EX = "http://example.org/"
THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:crops skos:prefLabel "Crops"@en .
:cereals skos:prefLabel "Cereals"@en, "Getreide"@de ; skos:broader :crops .
:rice skos:prefLabel "Rice"@en, "Reis"@de ; skos:altLabel "Paddy"@en ; skos:broader :cereals .
:maize skos:prefLabel "Maize"@en ; skos:altLabel "Corn"@en ; skos:broader :cereals .
:cattle skos:prefLabel "Cattle"@en ; skos:altLabel "Cows"@en .
:aquaculture skos:prefLabel "Aquaculture"@en .
:results skos:prefLabel "Results"@en .
:markup skos:prefLabel "<b>Bold</b>"@en ; skos:altLabel "heavy type"@en ; skos:broader :crops .
"""
TEXTS = {
    "rice": "Paddy yields in the delta\nWe flooded the paddy early, and the paddy grew well.",
    "maize": "Corn in dry years\nCorn needs rain, and the corn of the plains had none of it.",
    "cattle": "Cows on the hills\nThe cows graze all summer, and each cow gives more milk.",
    "german": "Reis im Delta\nDer Reis wird früh gesät, und die Bauern ernten den Reis im Herbst.",
}
_WORDS = {
    "aquaculture": "salmon trout pond cage hatchery fry net tank",
    "cattle": "herd calf milk pasture barn hay bull udder",
    "maize": "cob kernel tassel silage husk stalk hybrid plains",
}


def documents():
    return [Document(id, text=text) for id, text in TEXTS.items()]


def about(subject, seed, keywords=()):
    """It never names its subject, and always mentions "results"."""
    words = random.Random(seed).choices(_WORDS[subject].split(), k=12)
    text = f"The results on the {' and the '.join(words)} are the results of a study."
    return Document(f"{subject}-{seed}", text=text, keywords=keywords, language="en")


def examples(each=40):
    """Their keywords are URIs, labels, and variants of labels."""
    names = {"aquaculture": f"{EX}aquaculture", "cattle": "cow", "maize": "MAIZE"}
    return [about(s, n, (name, "not a label")) for n in range(each) for s, name in names.items()]
