"""What a librarian does to an index: curate its labels and give it a vocabulary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.index.base import IndexBase, several

if TYPE_CHECKING:
    from features.document import Document
    from indexer.labels.curation import RuleOutcome, RulePreview
    from indexer.labels.review import ReviewRow
    from indexer.labels.rules import Rule
    from indexer.subjects.assign import Subject
    from indexer.subjects.vocabulary import Summary


class Curating(IndexBase):
    # Labels

    def block(self, label: str) -> RuleOutcome:
        """Take a term out of every document's labels and terms."""
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("block", label)])

    def merge(self, label: str, into: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("merge", label, into)])

    def rename(self, label: str, name: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("rename", label, name)])

    def approve(self, labels: str | Iterable[str]) -> RuleOutcome:
        """Mark labels as reviewed and fit for the facet. It also brings back hidden ones."""
        from indexer.labels.review import rules_for

        return self.add_rules(rules_for("approve", several(labels)))

    def hide(self, labels: str | Iterable[str]) -> RuleOutcome:
        """Take labels out of the facet, and leave them in search."""
        from indexer.labels.review import rules_for

        return self.add_rules(rules_for("hide", several(labels)))

    def publish(self, *, approved_only: bool) -> RuleOutcome:
        """Choose whether the facet has the approved labels only, or all that are not hidden."""
        from indexer.labels.curation import publish

        return publish(self.cluster, self.name, approved_only)

    def add_label(self, id: str, label: str) -> RuleOutcome:
        """Give one document a label. It holds through later runs, whatever the text becomes."""
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("add", label, document=id)])

    def remove_label(self, id: str, label: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("remove", label, document=id)])

    def review(
        self, status: str = "new", *, containing: str = "", top: int | None = 50, offset: int = 0
    ) -> list[ReviewRow]:
        """Labels that are new, approved or hidden, or all, commonest first."""
        from indexer.labels.curation import require_destination
        from indexer.labels.review import review

        destination = require_destination(self.cluster, self.name)
        return review(self.cluster, destination, status, containing, top, offset)

    def export_labels(self, status: str = "all") -> str:
        """The review list as CSV. Fill in its actions, and give it to `import_rules`."""
        from indexer.labels.sheet import to_sheet

        return to_sheet(self.review(status, top=None))

    def add_rules(self, rules: Sequence[Rule], *, as_written: bool = False) -> RuleOutcome:
        """Save the rules and relabel. Unless `as_written`, they take the index's own spellings."""
        from indexer.labels.curation import add_rules

        return add_rules(self.cluster, self.name, rules, as_written)

    def preview_rules(self, rules: Sequence[Rule], *, as_written: bool = False) -> RulePreview:
        """What `add_rules` would do. Nothing is written."""
        from indexer.labels.curation import preview

        return preview(self.cluster, self.name, rules, as_written)

    def rules(self) -> Sequence[Rule]:
        """In the order in which they apply, those that runs have made included."""
        from indexer.labels.curation import require_destination
        from indexer.labels.rule_store import load_rules

        return load_rules(self.cluster, require_destination(self.cluster, self.name)).rules

    def undo_rule(self, number: int) -> RuleOutcome:
        """Remove a rule, and give the documents back what it took."""
        from indexer.labels.curation import undo_rule

        return undo_rule(self.cluster, self.name, number)

    def preview_undo(self, number: int) -> RulePreview:
        """What `undo_rule` would do. Nothing is written."""
        from indexer.labels.curation import preview_undo

        return preview_undo(self.cluster, self.name, number)

    def export_rules(self) -> str:
        """The curators' rules as JSON, for `import_rules`."""
        from indexer.labels.rule_store import export_rules

        return export_rules(self.rules())

    def import_rules(self, file: str | Path) -> RuleOutcome:
        """Add exported rules, or a spreadsheet's actions, less those that the index has."""
        rules, as_written = read_rules(file)
        return self.add_rules(rules, as_written=as_written)

    # Controlled subjects

    def set_vocabulary(
        self,
        file: str | Path,
        *,
        language: str | None = None,
        progress: Callable[[int, int | None], None] = lambda done, total: None,
    ) -> Summary:
        """The next run gives every document its subjects. They are shown in `language`."""
        from indexer.subjects.build import build_vocabulary
        from indexer.subjects.store import require_stored, save_vocabulary

        built = build_vocabulary(Path(file), language, progress)
        save_vocabulary(self.cluster, self.name, *built)
        return require_stored(self.cluster, self.name).summary

    def vocabulary(self) -> Summary | None:
        from indexer.subjects.store import find_stored

        stored = find_stored(self.cluster, self.name)
        return stored.summary if stored else None

    def remove_vocabulary(self) -> None:
        """The next run takes the subjects out of the documents."""
        from indexer.subjects.store import delete_vocabulary, require_stored

        delete_vocabulary(self.cluster, require_stored(self.cluster, self.name))

    def subjects(self, document: Document | str, top: int | None = None) -> list[Subject]:
        """Those that a run would give it. There are none without a vocabulary."""
        from indexer.subjects.store import subjects_of

        return subjects_of(self.cluster, self.name, document, top or self.settings.top)


def read_rules(file: str | Path) -> tuple[list[Rule], bool]:
    """The rules of a file, and whether they are to be taken as written."""
    from indexer.labels.rule_store import MAX_FILE_BYTES
    from indexer.labels.sheet import rules_in_file

    with Path(file).open("rb") as stream:
        return rules_in_file(stream.read(MAX_FILE_BYTES + 1), str(file))
