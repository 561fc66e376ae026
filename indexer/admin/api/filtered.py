"""The `filter` parameter of the search API."""

from typing import Annotated, Any

from flask import abort, g, request
from pydantic import Field, Json

from indexer.admin.api.endpoints import Input
from indexer.cluster.documents import Query, every
from indexer.errors import UsageError
from indexer.stored.aliases import reads_beyond_the_document


class Filtered(Input):
    filter: Annotated[list[Json[dict[str, Any]]], Field(default_factory=list)]
    """Only documents that pass it, as if there were no others: {"term": {"group": "a"}}."""

    def own_filter(self) -> Query | None:
        # Other empty parameters are dropped. A lost access filter would show everything.
        if len(self.filter) < len(request.args.getlist("filter")) or not all(self.filter):
            raise UsageError('The filter is empty. To see everything, give: {"match_all": {}}')
        if g.get("is_client") and reads_beyond_the_document(self.filter):
            abort(403, "With the client token, a filter may not run a script or look anything up.")
        return every(*self.filter) if self.filter else None
