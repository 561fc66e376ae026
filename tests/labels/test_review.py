import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.errors import InputError
from indexer.index import Index
from indexer.labels.review import ReviewRow, suggested_merges
from indexer.labels.rule_store import MAX_RULES
from indexer.labels.rules import Rule
from indexer.labels.sheet import rules_in_file, to_sheet


def filled(sheet, actions, delimiter=","):
    """The sheet with an action, or an action and a target, for some of its labels."""
    rows = list(csv.reader(io.StringIO(sheet.removeprefix("\ufeff"))))
    for row in rows:
        row[4], _, row[5] = actions.get(row[0].removeprefix("'"), " ".join(row[4:])).partition(" ")
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def sheet_of(*labels):
    return to_sheet(ReviewRow(label, 1, "new", "") for label in labels)


def test_a_review_is_remembered_and_decides_what_is_published(shelf, settings, cli, tmp_path):
    shelf.add("water quality; results", "water quality; laser", "quality of water; results; tap")
    index = Index(shelf.index, settings, shelf.cluster)
    assert [(row.label, row.documents, row.suggestion) for row in index.review(top=4)] == [
        ("results", 2, ""),
        ("water quality", 2, ""),
        ("laser", 1, ""),
        ("quality of water", 1, "water quality"),
    ]
    actions = {"quality of water": "merge", "results": "Hide", "tap": "rename Taps"}
    (file := tmp_path / "labels.csv").write_text(filled(shelf.curate("sheet"), actions, ";"))
    shelf.curate("import", file)
    assert shelf.curate("import", file) == "Documents changed: 0\n"
    assert shelf.facets() == {"water quality": 3, "laser": 1, "Taps": 1}
    assert [row.label for row in index.review()] == ["laser"]
    assert index.facets("results").total == index.facets(labels="result").total == 2

    shelf.curate("publish", "approved")
    shelf.add("valve; results; taps")
    assert shelf.facets() == {"water quality": 3, "Taps": 2}
    assert [row.label for row in index.review()] == ["laser", "valve"]
    shelf.curate("approve", "Lasers", "result")
    assert shelf.facets() == {"water quality": 3, "results": 3, "Taps": 2, "laser": 1}
    shelf.curate("publish", "all")
    assert "valve" in shelf.facets()


def test_a_preview_counts_labels_apart_and_warns_and_two_clicks_make_one_rule(shelf, settings):
    shelf.add("wastewater; laser", "valve; waste water?", "tap; waste-waters?")
    index = Index(shelf.index, settings, shelf.cluster)
    effect = index.preview_rules([Rule("block", "wastewater")])
    assert (effect.relabelled, effect.weak_terms, effect.warnings) == (1, 2, [])
    (warning,) = index.preview_rules([Rule("merge", "tap", "vlave")]).warnings
    assert '"vlave"' in warning and "misspelt" in warning
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(index.block, ["wastewater"] * 2))
    index.block("Waste Water")
    index.add_rules([Rule("merge", "tap", "valve")] * 2, as_written=True)
    assert [rule.action for rule in index.rules()] == ["block", "merge"]
    assert [[term["term"] for term in s["terms"]] for s in shelf.stored()] == [
        ["laser"],
        ["valve"],
        ["tap"],
    ]
    assert index.preview_undo(2).samples[0].after == ["tap"]
    assert index.facets(prefix="a " * 20).values == []


def test_merges_are_suggested_for_other_forms_of_the_same_words_and_for_acronyms():
    labels = """recommender systems; community networks; organ; haptics; support vector machine;
        recommendation systems; communication networks; organic; haptic; SVM; animal models;
        animation models; systems of recommendation; developed countries; developing countries"""
    labels = [label.strip() for label in labels.split(";")]
    assert suggested_merges(labels, {"svm": "support vector machine"}, "en") == {
        "recommendation systems": "recommender systems",
        "systems of recommendation": "recommender systems",
        "haptic": "haptics",
        "SVM": "support vector machine",
    }


def test_labels_stay_text_in_a_spreadsheet_and_come_back_as_they_were():
    risky = [
        "=cmd|' /C calc'!A0",
        "+1 frameshift",
        "@risk",
        "3-1",
        "SEPT2",
        "1E5",
        "true",
        "'t Hooft",
    ]
    labels = [*risky, 'so-called "café", β; γ', "NA"]
    sheet = sheet_of(*labels)
    cells = [row[0] for row in csv.reader(io.StringIO(sheet))][1:]
    assert cells == [f"'{label}" for label in risky] + labels[-2:]
    for encoding, delimiter in (("utf-8-sig", ";"), ("utf-16", "\t")):
        data = filled(sheet, dict.fromkeys(labels, "approve"), delimiter).encode(encoding)
        ((rule,), as_written) = rules_in_file(data, "labels.csv")
        assert list(rule.terms) == labels and not as_written


def test_a_sheet_may_decide_on_more_labels_than_there_may_be_rules():
    labels = [f"topic {number}" for number in range(MAX_RULES + 1)]
    for action in ("approve", "hide", "block"):
        data = filled(sheet_of(*labels), dict.fromkeys(labels, action)).encode()
        ((rule,), _) = rules_in_file(data, "labels.csv")
        assert (rule.action, list(rule.terms)) == (action, labels)


def test_a_merge_goes_to_where_its_target_ends_up_whatever_the_order_of_the_rows():
    actions = {"car": "rename Cars", "auto": "merge car", "motorcar": "merge autos"}
    rules, _ = rules_in_file(filled(sheet_of(*actions), actions).encode(), "labels.csv")
    assert [rule.term for rule in rules] == ["motorcar", "auto", "car"]


def test_a_sheet_can_be_filled_in_further_and_imported_again(shelf, tmp_path):
    shelf.add("auto; tap", "motorcar; laser", "car; valve", "faucet")
    sheet, file = shelf.curate("sheet"), tmp_path / "labels.csv"
    actions = {"motorcar": "merge auto", "tap": "merge faucet", "faucet": "rename tap"}
    for more in ({"laser": "approve"}, {"auto": "merge car", "valve": "hide"}, {}):
        actions |= more
        file.write_text(filled(sheet, actions))
        printed = shelf.curate("import", file)
    assert printed == "Documents changed: 0\n"
    assert shelf.labels() == [["car", "tap"], ["car", "laser"], ["car"], ["tap"]]


def test_garbled_labels_can_be_curated_and_a_sheet_that_garbled_one_is_refused(shelf, tmp_path):
    shelf.add("β-lactam; lactam; ?-helix", "ctrl\x07bell; rtl\u200fmark; \ue000 flow")
    actions = {"?-helix": "rename α-helix", "ctrl\x07bell": "block", "\ue000 flow": "hide"}
    sheet = filled(shelf.curate("sheet"), actions | {"β-lactam": "hide", "rtl\u200fmark": "hide"})
    (file := tmp_path / "labels.csv").write_text(sheet.replace("β", "?"))
    assert "CSV UTF-8" in shelf.curate("import", file, exit_code=1)
    file.write_text(sheet)
    shelf.curate("import", file)
    assert shelf.labels() == [["lactam", "α-helix"], []]


def test_a_rule_that_may_not_do_what_was_meant_is_warned_of(shelf, settings):
    shelf.add("laser; tap", "valve")
    index = Index(shelf.index, settings, shelf.cluster)
    index.hide("tap")
    for rule, words in [
        (Rule("publish"), "No label is approved"),
        (Rule("remove", "laser", document="1"), "does not have"),
        (Rule("rename", "taps", "faucet"), "back into the facet"),
        (Rule("add", "tap", document="1"), "until it is approved"),
    ]:
        (warning,) = index.preview_rules([rule]).warnings
        assert words in warning
    index.block("laser")
    assert "Rule 2 already covers" in shelf.curate("approve", "laser", exit_code=2)


def test_labels_that_only_english_would_take_for_one_are_decided_apart(shelf, settings):
    shelf.add("marché; marche; réseaux", "cours; cour; réseau", language="fr")
    index = Index(shelf.index, settings, shelf.cluster)
    index.approve("marché")
    index.block("cours")
    assert [row.label for row in index.review()] == ["réseaux", "cour", "marche"]
    index.approve(["marche", "cour", "Réseau"])
    index.publish(approved_only=True)
    assert shelf.facets() == {"réseaux": 2, "cour": 1, "marche": 1, "marché": 1}


def test_a_search_for_a_label_finds_all_its_documents_under_any_name(shelf, settings):
    shelf.add("children", "child; wastewater", "waste water", "valve")
    index = Index(shelf.index, settings, shelf.cluster)
    index.rename("children", "Juveniles")
    index.add_label("3", "wastewater")
    index.hide("wastewater")
    for query, ids in (("juvenile", "01"), ("Wastewaters", "123"), ("waste-water", "123")):
        assert {hit.id for hit in index.search(query).hits} >= set(ids)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("tap,aprove,", 'line 2: "aprove" is not an action'),
        ("tap,merge,", "fill in its target"),
        ("tap,,valve", "a target and no action"),
        ("tap,hide,valve", "leave its target empty"),
        (",hide,", "no label to hide"),
        ("tap,,,blocked", 'Use "action"'),
        ("tap,hide,\ntap,approve,", "another action in line 2"),
        ("tap,merge,valve\nvalve,merge,tap", "circle"),
        ("tap,,", "No row has an action"),
    ],
)
def test_a_faulty_sheet_is_refused_whole(rows, message):
    with pytest.raises(InputError, match=message):
        rules_in_file(f"label,action,target,status\n{rows}\n".encode(), "labels.csv")
