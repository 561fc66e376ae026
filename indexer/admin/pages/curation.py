"""Curation: the review list, rules with a preview before each change, and their undoing."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.problems import FormProblem, beside_the_form
from indexer.admin.service import service
from indexer.cluster.documents import every
from indexer.errors import InputError
from indexer.index import Index
from indexer.labels.curation import RuleOutcome, check_none_skipped
from indexer.labels.review import rules_for
from indexer.labels.rule_store import export_rules, parse_rules
from indexer.labels.rules import EDITS, MARKS, Rule
from indexer.labels.sheet import rules_in_file
from indexer.retrieval.facets import count_labels
from indexer.wording import counted

pages = Blueprint("curation", __name__, url_prefix="/indices/<index>/curation")

COMMONEST = 20
ROWS = 50
RULES = 100
_ACTIONS = ("block", "merge", "rename", "publish", *MARKS, *EDITS)
_DOWNLOAD = {"Content-Disposition": "attachment"}


@pages.get("")
def rules(index: str) -> ResponseReturnValue:
    return _page(index, FormProblem())


@pages.get("/review")
def review(index: str) -> ResponseReturnValue:
    return _review_page(index, FormProblem())


@pages.post("/review")
def decide(index: str) -> ResponseReturnValue:
    """Approving and hiding lose nothing, so they need no preview."""
    with beside_the_form() as problem:
        wanted = _ticked_rules()
        if wanted[0].action not in MARKS:
            return _preview(index, wanted, back="review")
        outcome = _for_relabelling(index).add_rules(wanted)
        return _done(index, _added(outcome), outcome, back="review")
    return _review_page(index, problem)


@pages.post("/preview")
def preview_rules(index: str) -> ResponseReturnValue:
    with beside_the_form() as problem:
        if upload := request.files.get("file"):
            return _preview(index, *rules_in_file(upload.read(), upload.filename or ""))
        return _preview(index, [_typed_rule()])
    return _page(index, problem)


@pages.post("")
def apply(index: str) -> ResponseReturnValue:
    opened = _for_relabelling(index)
    with beside_the_form() as problem:
        wanted = parse_rules(request.form["rules"].encode(), "The form")
        outcome = opened.add_rules(wanted, as_written="as_written" in request.form)
        document = wanted[0].document if len(wanted) == 1 else ""
        return _done(index, _added(outcome), outcome, request.form.get("back", ""), document)
    return _page(index, problem)


@pages.get("/<int:number>/undo")
def preview_undo(index: str, number: int) -> ResponseReturnValue:
    with beside_the_form() as problem:
        effect = service().index(index).preview_undo(number)
        return render_template("curation_preview.html", index=index, effect=effect, undone=number)
    return _page(index, problem)


@pages.post("/<int:number>/undo")
def undo(index: str, number: int) -> ResponseReturnValue:
    opened = _for_relabelling(index)
    with beside_the_form() as problem:
        outcome = opened.undo_rule(number)
        return _done(index, f"Undid rule {number}", outcome)
    return _page(index, problem)


@pages.get("/rules.json")
def export(index: str) -> ResponseReturnValue:
    exported = service().index(index).export_rules()
    return Response(exported, mimetype="application/json", headers=_DOWNLOAD)


@pages.get("/labels.csv")
def sheet(index: str) -> ResponseReturnValue:
    return Response(service().index(index).export_labels(), mimetype="text/csv", headers=_DOWNLOAD)


def _typed_rule() -> Rule:
    action, term, target, document = (
        request.form.get(name, "") for name in ("action", "term", "target", "document")
    )
    if action not in _ACTIONS:
        raise InputError("Choose an action, or a file of rules.")
    has_target = action in ("merge", "rename")
    if has_target and not target.strip():
        raise InputError(f'To {action} a label, fill in "New label".')
    return Rule(action, term, target * has_target, document=document * (action in EDITS))


def _ticked_rules() -> list[Rule]:
    form = request.form
    action, ticked, target = form.get("action"), form.getlist("label"), form.get("target", "")
    suggestions = dict(zip(form.getlist("shown"), form.getlist("suggestion"), strict=False))
    if action == "approve-rest":
        wanted = rules_for("approve", [label for label in suggestions if label not in ticked])
    elif action == "merge" and not target.strip():
        if lacking := [label for label in ticked if not suggestions.get(label)]:
            raise InputError(f'"{lacking[0]}" has no suggestion. Type the label to merge it into.')
        wanted = [Rule("merge", label, suggestions[label]) for label in ticked]
    else:
        wanted = rules_for(action or "", ticked, target * (action == "merge"))
    if not wanted:
        raise InputError("That leaves no label to change. Tick or untick some.")
    return wanted


def _preview(
    index: str, wanted: Sequence[Rule], as_written: bool = False, back: str = ""
) -> ResponseReturnValue:
    effect = service().index(index).preview_rules(wanted, as_written=as_written)
    return render_template(
        "curation_preview.html",
        index=index,
        effect=effect,
        rules=export_rules(effect.rules),
        as_written=as_written,
        back=back,
        view=_view() if back else {},
    )


def _for_relabelling(index: str) -> Index:
    """Relabelling may have to outlast a run's writes, so it connects with a run's time limits."""
    return service().patient(service().job(index).index)


def _added(outcome: RuleOutcome) -> str:
    if len(outcome.rules) == 1:
        return f"Added rule {outcome.rules[0].number}, {outcome.rules[0].describe()}"
    return f"Added {counted(len(outcome.rules), 'rule')}"


def _done(
    index: str, what: str, outcome: RuleOutcome, back: str = "", document: str = ""
) -> ResponseReturnValue:
    changed = f"{what}, which changed {counted(outcome.documents, 'document')}."
    flash(changed if outcome.rules else "That is in effect already.")
    with beside_the_form() as problem:
        check_none_skipped(outcome.skipped)
        if back == "review":
            return redirect(url_for(".review", index=index, **_view()))
        if document:
            return redirect(url_for("browse.document", index=index, id=document))
        return redirect(url_for(".rules", index=index))
    return _page(index, problem)


def _view() -> dict[str, Any]:
    """Which part of the review list is shown."""
    return {
        "status": request.args.get("status", "new"),
        "containing": request.args.get("containing", ""),
        "offset": request.args.get("offset", 0, int),
    }


def _review_page(index: str, problem: FormProblem) -> ResponseReturnValue:
    view = _view()
    rows = service().index(index).review(top=ROWS + 1, **view)
    page = render_template(
        "review.html",
        index=index,
        rows=rows[:ROWS],
        view=view,
        next_offset=view["offset"] + ROWS if rows[ROWS:] else None,
        problem=problem.message,
    )
    return page, problem.status


def _page(index: str, problem: FormProblem) -> ResponseReturnValue:
    every_rule, offset = service().index(index).rules(), max(0, request.args.get("offset", 0, int))
    listed = [rule for rule in reversed(every_rule) if rule.action != "link"][offset:]
    page = render_template(
        "curation.html",
        index=index,
        rules=listed[:RULES],
        next_offset=offset + RULES if listed[RULES:] else None,
        links=[rule for rule in every_rule if rule.action == "link"],
        publishing=next((rule for rule in every_rule if rule.action == "publish"), None),
        commonest=count_labels(service().cluster, index, every(), COMMONEST).values,
        problem=problem.message,
    )
    return page, problem.status
