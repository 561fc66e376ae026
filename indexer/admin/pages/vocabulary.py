"""An index's controlled vocabulary: what it is, another in its place, or none."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.pages.uploads import uploaded
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service

pages = Blueprint("vocabulary", __name__)


@pages.route("/indices/<index>/vocabulary", methods=["GET", "POST"])
def show(index: str) -> ResponseReturnValue:
    opened = service().index(index)
    with beside_the_form() as problem:
        if "remove" in request.form:
            if opened.vocabulary():
                opened.remove_vocabulary()
            flash("The vocabulary is removed. The next run takes its subjects out.")
        elif request.method == "POST":
            with uploaded() as files:
                language = request.form.get("language", "").strip() or None
                service().patient(index).set_vocabulary(files[0], language=language)
            flash("The vocabulary is set. The next run gives every document its subjects.")
        if request.method == "POST":
            return redirect(url_for(".show", index=index))
    page = render_template(
        "vocabulary.html", index=index, summary=opened.vocabulary(), problem=problem.message
    )
    return page, problem.status
