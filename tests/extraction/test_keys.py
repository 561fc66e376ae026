"""Keys and ids are stored in users' clusters. A failure here means a new format version."""

import pytest

from features.keys import term_key, term_keys
from features.text.words import term_ids

# Between semicolons, the spellings of one concept. No two concepts may share a key.
CONCEPTS = {
    "en": """
        communication network, Communication Networks; community networks; animal models;
        animation models; generative model; general model; ICS, ics; IC, ICs; logistics; logistic;
        waste water, wastewater, Waste-Waters; tumour growth, tumor growth; GPUs, GPU, gpus;
        topology optimisation, topology optimization; self-organising maps, selforganizing map;
        HEAT MAPS, heat map, heatmaps; RF MEMS, RF-MEMS; GPS, gps; GP, GPs; AIDS, aids; aid;
        hearing aids, hearing aid; topics, topic; antibiotics, antibiotic; physics; physic;
        approaches, approach; caches, cache; headaches, headache; viruses, virus; causes, cause;
        analyses, analysis; matrices, matrix; leaves, leaf; children, child; women, woman;
        criteria, criterion; porous media, porous medium; bacteria, bacterium; fungi, fungus;
        larvae, larva; tomatoes, tomato; shoes, shoe; movies, movie; policies, policy; gases, gas;
        news; new; humanities; humanity; species; specie; degrees of freedom, degree of freedom;
        data centres, datacenter; fibre optics, fiber optics; water colour, watercolors; contour;
        haemoglobin, hemoglobin; anaemia, anemia; oestrogen, estrogen; paediatrics, pediatrics;
        modelling, modeling; filling; filing; defence, defense; catalogues, catalog; four; for;
        sulphur, sulfur; programmes, program; analyser, analyzer; ageing, aging; timbre; timber;
        Alzheimer’s disease, Alzheimer disease; naïve Bayes, naive bayes; IL-12, IL12; IL-1-2;
        axes, axis; sera, serum; Somalis, Somali; neurones, neuron; metropolises, metropolis;
        C; C++; C#; Windows; window""",
    "fr": """
        réseaux de neurones, Réseau de neurones; entités nommées, entité nommée; marché; marche;
        travaux, travail; matériaux, matériau; journaux, journal; jeux vidéo, jeu-vidéo; cours;
        cour; État, Etats; défis, défi; élus, élu; communication; communauté;
        œuvres, oeuvre; tâches, tâche; taches; jeûne; jeunes""",
    "de": """
        neuronales Netz, neuronale Netze, neuronalen Netzen; Datenanalyse, Daten-Analysen; Druck;
        Drucker, Druckern; Bild, Bilder, Bildern; Bildung; Wörterbuch, Wörterbücher; Städte, Stadt;
        Algorithmus, Algorithmen; Ergebnis, Ergebnisse; Lehrerin, Lehrerinnen; Straße, Strassen;
        Topic Modeling, Topic-Modeling; große Sprachmodelle, großes Sprachmodell;
        Editionen, Edition; Förderung, Förderungen; Forderung; Diskurs, Diskurse; Kur; Kurs, Kurse;
        Phänomen, Phänomene; Erdgas, Erd-Gase; Glas, Gläser; Lexikon, Lexika; Thesaurus, Thesauri;
        schwarzes Loch, schwarze Löcher; autonomes Fahrzeug, autonome Fahrzeuge;
        Patientensicherheit, Patienten-Sicherheit""",
    "es": """
        redes sociales, red social; educación, educaciones; luces, luz; índices, índice; años, año;
        ano; países, país; clases, clase; imágenes, imagen; comunicación; comunidad; leyes, ley;
        auto-estima, autoestima; política; político; sedes, sede; intereses, interés;
        relojes, reloj""",
    "pt": """
        redes sociais, rede social; educação, educações; professores, professor; homens, homem;
        níveis, nível; fósseis, fóssil; perfis, perfil; países, país; pais, pai; leis, lei;
        mães, mãe; árvores, árvore; comunicação; comunidade;
        elétrons, elétron; íons, íon; fótons, fóton; sons, som; tons, tom;
        ensino-aprendizagem, ensino aprendizagem""",
}


@pytest.mark.parametrize("language", CONCEPTS)
def test_a_key_joins_the_spellings_of_a_concept_and_no_others(language):
    seen = {}
    for concept in CONCEPTS[language].split(";"):
        keys = {term_key(spelling, language) for spelling in concept.split(",")}
        assert len(keys) == 1, concept
        assert seen.setdefault(keys.pop(), concept) == concept


@pytest.mark.parametrize(
    ("phrase", "language", "key"),
    [
        ("Recommender Systems", "en", "recommendersystem"),
        ("peer-to-peer networks", "en", "peertopeernetwork"),
        ("Behavioural Optimisation", "en", "behavioraloptimization"),
        ("ontologies", "en", "ontology"),
        ("robotics", "en", "robotics"),
        ("H.264", "en", "h.264"),
        ("E. coli", "en", "ecoli"),
        ("?", "en", ""),
        ("réseaux", "fr", "reseau"),
        ("neuronalen Netzen", "de", "neuronalnetz"),
        ("redes sociales", "es", "redsocial"),
        ("redes sociais", "pt", "redesocial"),
    ],
)
def test_keys_of_version_2(phrase, language, key):
    assert term_key(phrase, language) == key


def test_ids_of_version_1():
    assert term_ids(["Neural-Networks", "neural network", "?"]).tolist() == [
        6016282887341380742
    ] * 2 + [0]


@pytest.mark.parametrize("language", CONCEPTS)
def test_keys_are_the_same_in_bulk(language):
    phrases = [" ".join(each.split()) for each in CONCEPTS[language].replace(";", ",").split(",")]
    phrases += ["windows", "sliding windows", "-", "a - b", "1-2 rules", "l'eau", ""]
    assert term_keys(phrases, language) == [term_key(phrase, language) for phrase in phrases]
