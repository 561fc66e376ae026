"""How an index is run: its fields and target with a preview, `like` another, or no longer."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.errors import InputError
from indexer.index import Index
from indexer.readers.fields import DOCUMENT_FIELDS, XML_FIELDS, Fields
from indexer.stored.jobs import Job, job_for, list_jobs, saved_job
from indexer.sync.history import Run
from indexer.wording import counted

pages = Blueprint("fields", __name__, url_prefix="/indices/<index>")

# A hit's id is its `_id`.
ROLES = tuple(name for name in (*DOCUMENT_FIELDS, *XML_FIELDS) if name != "id")
_ROLE_OF = "role:"


@pages.route("/fields", methods=["GET", "POST"])
def choose(index: str) -> ResponseReturnValue:
    candidate, cluster = service().candidate(index), service().cluster
    types = candidate.paths()
    saved, job = saved_job(cluster, index), job_for(cluster, index)
    shown: dict[str, Any] = {}
    with beside_the_form() as problem:
        if request.method == "POST":
            before = job
            job = replace(
                job, fields=_fields_from_form(job), into=request.form.get("into", "").strip()
            )
            if "start" in request.form:
                return _start_like(candidate, job, request.form["like"])
            moves = job.into != before.into
            # What was chosen is shown first if it would remove key-terms, or leave a field unread.
            shown["preview"] = preview = candidate.preview_move(job.into, fields=job.fields)
            shown["moved"] = candidate.coverage().covered if saved and moves else 0
            has_doubt = shown["moved"] or preview.warnings
            if "save" in request.form and (not has_doubt or request.form["save"] == _seen(job)):
                return _save(job, moves=bool(saved and moves))
    # A path that was typed may be in neither the mapping nor the sample.
    types |= {p: "not mapped" for ps in job.fields.mapped.values() for p in ps if p not in types}
    page = render_template(
        "fields.html",
        index=index,
        job=job,
        saved=saved,
        seen=_seen(job) if shown else "",
        types=types,
        roles=_roles(job.fields),
        choices=ROLES,
        models=[other.index for other in list_jobs(cluster) if other.index != index],
        problem=problem.message,
        is_beside_a_box="--into" in problem.message,
        **shown,
    )
    return page, problem.status


@pages.route("/remove", methods=["GET", "POST"])
def remove(index: str) -> ResponseReturnValue:
    if request.method == "POST" and not saved_job(service().cluster, index):  # sent twice
        return redirect(url_for("indices.overview"))
    opened = service().index(index)
    with beside_the_form() as problem:
        if request.method == "POST":
            if request.form.get("name", "").strip() != index:
                raise InputError(f'To remove it, type "{index}" in the box.')
            service().check_idle(index)
            with_documents = "documents" in request.form
            removed = service().patient(index).undo()
            flash(f'Removed the key-terms of {counted(removed, "document")} of "{index}".')
            if with_documents:
                opened.delete_loaded()
                flash("The index is deleted, with its documents.")
            return redirect(url_for("indices.overview"))
    page = render_template(
        "remove.html",
        index=index,
        job=service().job(index),
        rules=sum(not rule.is_automatic for rule in opened.rules()),
        was_loaded=opened.was_loaded(),
        problem=problem.message,
    )
    return page, problem.status


def _save(job: Job, moves: bool) -> ResponseReturnValue:
    if moves:
        service().check_idle(job.index)
        service().patient(job.index).move(job.into, fields=job.fields)
    else:
        service().add(job)
    flash("That is saved, and takes effect at the next run.")
    return redirect(url_for("indices.runs", index=job.index))


def _start_like(opened: Index, typed: Job, like: str) -> ResponseReturnValue:
    job, model = opened.job(into=typed.into, like=like), service().job(like)
    with service().runner.lock:
        service().runner.check_room(job.index)
        service().runner.start(service().add(job), Run(job.index, "incremental"), model)
    flash(f'It takes the fields, statistics, labels, rules and vocabulary of "{like}".')
    return redirect(url_for("indices.runs", index=job.index))


def _seen(job: Job) -> str:
    """Stands for what a preview has shown."""
    return repr((job.into, job.fields.to_json()))


def _roles(fields: Fields) -> dict[str, str]:
    """What each path is read as."""
    paths = {**fields.paths, **fields.mapped}
    return {each: role for role in ROLES for each in paths.get(role, ())}


def _fields_from_form(job: Job) -> Fields:
    """Only what departs from the default, so that a field which the index gains later is read."""
    form = request.form
    chosen = {name.removeprefix(_ROLE_OF): form[name] for name in form if name.startswith(_ROLE_OF)}
    if typed := form.get("path", "").strip():
        chosen[typed] = form.get("path_role", "text")
    roles = _roles(job.fields)
    if all(roles.get(each, "") == role for each, role in chosen.items()):
        return job.fields
    mapped = {role: tuple(each for each in chosen if chosen[each] == role) for role in ROLES}
    default = {name: (name,) for name in DOCUMENT_FIELDS if name in chosen}
    return Fields({role: paths for role, paths in mapped.items() if paths != default.get(role, ())})
