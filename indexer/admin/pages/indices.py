"""The overview, and an index's own page: its runs, schedules and failures."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.api.endpoints import checked
from indexer.admin.api.operations import NewRun, NewSchedule
from indexer.admin.overview import summaries, summary_of
from indexer.admin.pages.formats import seconds_of
from indexer.admin.problems import FormProblem, beside_the_form
from indexer.admin.service import service
from indexer.cluster.link import about
from indexer.schedules import schedule as schedules
from indexer.schedules.timing import Timing, time_zones
from indexer.sync.failures import list_failures
from indexer.sync.history import Run, list_runs

pages = Blueprint("indices", __name__)

CHARTED_RUNS = 20
LISTED = 10
MOST_LISTED = 500
_READ_SOMETHING = {"range": {"read": {"gt": 0}}}


@dataclass(frozen=True)
class Bar:
    run: Run
    rate: float


@pages.get("/")
def overview() -> ResponseReturnValue:
    cards = [(each, _throughput(each.job.index)) for each in summaries(service())]
    return render_template("overview.html", cluster=about(service().cluster), cards=cards)


@pages.get("/indices/<index>")
def runs(index: str) -> ResponseReturnValue:
    summary = summary_of(service(), service().job(index))
    limit = MOST_LISTED if "all" in request.args else LISTED
    return render_template(
        "runs.html",
        index=index,
        summary=summary,
        bars=_throughput(index),
        runs=service().runs(index, limit + 1),
        failures=list_failures(service().cluster, index, limit),
        limit=limit,
    )


@pages.post("/indices/<index>/runs")
def start_run(index: str) -> ResponseReturnValue:
    wanted = checked(NewRun, {"index": index, "mode": request.form.get("mode")})
    with beside_the_form() as problem:
        service().runner.start(service().job(index), Run(index, wanted.mode))
    if problem.message:
        flash(problem.message, "problem")
    return redirect(url_for(".runs", index=index))


@pages.post("/runs/<id>/cancel")
def cancel_run(id: str) -> ResponseReturnValue:
    # A run that ended just before the click is no error.
    run = service().cancel(id).run if service().runner.find(id) else service().run(id)
    return redirect(url_for(".runs", index=run.index))


@pages.get("/indices/<index>/schedules")
def list_schedules(index: str) -> ResponseReturnValue:
    return _schedules_page(index, FormProblem())


@pages.post("/indices/<index>/schedules")
def add_schedule(index: str) -> ResponseReturnValue:
    draft = None
    with beside_the_form() as problem:
        draft = _schedule_from_form(service().job(index).index)
        if "save" in request.form:
            saved = schedules.save_schedule(service().cluster, draft)
            schedules.set_paused(service().cluster, saved, False)  # it may have been there, paused
            flash("The schedule is saved.")
            return redirect(url_for(".list_schedules", index=index))
    return _schedules_page(index, problem, draft)


@pages.post("/schedules/<id>")
def change_schedule(id: str) -> ResponseReturnValue:
    """One that another click or tab has deleted is no error."""
    schedule, change = schedules.find_schedule(service().cluster, id), request.form["change"]
    if change == "delete" or not schedule:
        schedules.delete_schedule(service().cluster, id)
        flash("The schedule is deleted.")
    else:
        schedules.set_paused(service().cluster, schedule, change == "pause")
    index = schedule.index if schedule else request.form["index"]
    return redirect(url_for(".list_schedules", index=index))


def _schedule_from_form(index: str) -> schedules.Schedule:
    form = request.form
    by = "cron" if form.get("by") == "cron" else "every"
    values: dict[str, Any] = {name: form.get(name, "").strip() for name in ("mode", "timezone", by)}
    wanted = checked(NewSchedule, {"index": index, **values})
    timing = Timing(wanted.every, wanted.cron, wanted.timezone)
    return schedules.new_schedule(index, wanted.mode, timing)


def _schedules_page(
    index: str, problem: FormProblem, draft: schedules.Schedule | None = None
) -> ResponseReturnValue:
    page = render_template(
        "schedules.html",
        index=index,
        schedules=schedules.list_schedules(service().cluster, service().job(index).index),
        zones=time_zones(),
        draft=draft,
        problem=problem.message,
    )
    return page, problem.status


def _throughput(index: str) -> list[Bar]:
    """Documents a second in the last runs that had any to read, oldest first."""
    runs = list_runs(service().cluster, index, CHARTED_RUNS, _READ_SOMETHING)
    return [Bar(run, run.counts.read / max(seconds_of(run), 0.001)) for run in reversed(runs)]
