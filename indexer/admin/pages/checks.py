"""An index's checks and statistics, and measures of how good its key-terms are."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.pages.uploads import uploaded
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.errors import InputError, KeytermsError
from indexer.index import Index
from indexer.ranking.model import Model
from indexer.schedules.runner import NICENESS
from indexer.settings import Settings
from indexer.training import Result

pages = Blueprint("checks", __name__)

Outcome = TypeVar("Outcome")


@pages.route("/indices/<index>/checks", methods=["GET", "POST"])
def show(index: str) -> ResponseReturnValue:
    opened, action, trained = service().index(index), request.form.get("action"), service().trained
    found: dict[str, Any] = {}
    with beside_the_form() as problem:
        if action == "compare":
            with uploaded("queries", False) as queries, uploaded("qrels", False) as qrels:
                files = (next(iter(each), None) for each in (queries, qrels))
                found["comparison"] = service().patient(index).compare(*files)
        elif action == "evaluate":
            found["results"] = _in_own_process(_evaluate, index)
        elif action == "train":
            found["results"], trained[index] = _in_own_process(_train, index)
        elif action == "store":
            if index not in trained:
                raise InputError("That model is no longer kept. Train it again.")
            service().resources.store_model(Model.from_bytes(trained[index], "The model"))
            flash("The model is stored. Each index's next run reads its documents again.")
            return redirect(url_for("cluster.show"))
    page = render_template(
        "checks.html",
        index=index,
        findings=opened.doctor(),
        snapshot=opened.statistics(),
        action=action,
        problem=problem.message,
        **found,
    )
    return page, problem.status


def _in_own_process(work: Callable[[str, Settings], Outcome], index: str) -> Outcome:
    """It takes minutes and gigabytes, which must neither hold up the server nor stay with it."""
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), os.nice, (NICENESS,)
    ) as process:
        try:
            return process.submit(work, index, service().settings).result()
        except BrokenExecutor:
            raise KeytermsError(
                "The work ended unexpectedly, perhaps for want of memory."
            ) from None


def _evaluate(index: str, settings: Settings) -> list[Result]:
    return Index(index, settings).evaluate()


def _train(index: str, settings: Settings) -> tuple[list[Result], bytes]:
    training = Index(index, settings).train()
    return training.held_out, training.model.to_bytes()
