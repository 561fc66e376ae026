"""An application, in three languages, and a collection to search."""

CLAIMS = [
    "1. A coffee grinder comprising: a hopper (10); a conical burr (12) mounted under the hopper; "
    "and a motor (14) configured to turn the conical burr, characterised in that a humidity probe "
    "(30) sets the speed of the motor.",
    "2. The grinder of claim 1, wherein the hopper has an ultraviolet lamp.",
    "3. The grinder of claim 1, further comprising a weighing cradle.",
    "4. The grinder according to claim 3 or 2, wherein the weighing cradle has a strain gauge.",
]
APPLICATION = {
    "id": "draft",
    "title": "Coffee grinder with a quiet motor",
    "abstract": "A coffee grinder feeds beans from a hopper to a conical burr that a motor turns.",
    "claims": CLAIMS,
    "text": "FIG. 1 is a sectional view of an example, with reference to which a description "
    "follows. Coffee beans fall from the hopper. The humidity probe finds damp beans. An "
    "ultraviolet lamp kills mould. A weighing cradle with a strain gauge stops the motor.",
    "classes": ["A47J 42/44"],
    "priority_date": "2012-05-01",
}
FRENCH = {
    "title": "Moulin à café",
    "abstract": "L'invention concerne un moulin à café dont la meule est entraînée par un moteur.",
    "claims": [
        "1. Moulin à café comprenant une trémie (10), une meule (12) et un moteur, caractérisé en "
        "ce qu'une sonde hygrométrique (30) règle le moteur.",
        "2. Moulin selon la revendication 1, caractérisé en ce qu'il comporte une lampe.",
        "3. Moulin selon la revendication précédente, dans lequel la lampe clignote.",
    ],
    "text": "L'invention sera décrite à titre d'exemple, en référence aux dessins. La figure 1 est "
    "une vue en coupe. Avantageusement, la sonde hygrométrique est dans la trémie.",
    "language": "fr",
}
GERMAN = {
    "title": "Kaffeemühle",
    "claims": [
        "Kaffeemühle mit einem Trichter (10), einem Mahlwerk (12) und einem Motor, dadurch "
        "gekennzeichnet, dass ein Feuchtefühler (30) den Motor steuert.",
        "Kaffeemühle nach einem der vorhergehenden Ansprüche, gekennzeichnet durch eine Lampe.",
    ],
    "text": "Bevorzugt sitzt der Feuchtefühler im Trichter. Ein bevorzugtes Beispiel zeigt die "
    "Zeichnung. Erfindungsgemäßer Vorteil ist die Ruhe.",
    "language": "de",
}
TWIN = "A coffee grinder (1) has a hopper (2) over a conical burr, and a crank that turns the burr."
COLLECTION = [
    {
        "id": "secret",
        "title": "=Grinder with a probe",
        "abstract": "<p>A coffee grinder has a <b>humidity probe</b> that sets the speed.</p>",
        "priority_date": "1 September 2011",
        "date": "2013-03-06",
    },
    {"id": "later", "abstract": "A humidity probe.", "filing_date": "2012-05-01", "date": "2014"},
    {"id": "unpublished", "abstract": "A humidity probe.", "filing_date": "2015-01-01"},
    {"id": "twin", "title": "Grinder", "abstract": TWIN, "date": "2001"},
    {"id": "twin again", "abstract": TWIN.replace(" (1)", "").upper(), "date": "2002"},
    {"id": "EP1234567A1", "title": "Motor", "date": "2005", "family": ["US7654321"]},
    {"id": "EP1234567B1", "title": "Quiet motor", "date": "2013", "filing_date": "2004"},
    {"id": "US7654321B2", "title": "Motor housing", "date": "2006"},
    {"id": "vague", "title": "Lamp for a hopper", "date": "n.d.", "classes": ["A47J"]},
]
