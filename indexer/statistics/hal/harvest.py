"""Paging through HAL's search API. Pages are kept on disk, so that a harvest can be resumed."""

import hashlib
import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from indexer import archive
from indexer.errors import InputError, KeytermsError, UsageError
from indexer.retry import Transient, retry
from indexer.settings import Settings
from indexer.statistics.hal.replies import HalScope, Page, error_in, read_page

log = logging.getLogger(__name__)

PAGE_SIZE = 1000
FORMAT = 1

_KIND = "HAL page"
MAX_REPLY_BYTES = 100_000_000
# HAL is a shared public service.
_SHORTEST_PAUSE = 1.0


@dataclass
class Harvest:
    settings: Settings
    scope: HalScope
    _has_answered: bool = False

    def __post_init__(self) -> None:
        if not self.settings.hal_url.startswith(("https://", "http://")):
            raise UsageError("HAL's address must start with https://. Correct --hal-url.")

    def fetch(self, limit: int | None, report: Callable[[int, int | None], None]) -> None:
        """Fetch the pages that are not on disk yet, until there are `limit` records."""
        if self._folder.exists():
            log.info("Resuming an unfinished harvest.")
        cursors, done, total = ["*"], 0, None
        while cursors[-1] and cursors.count(cursors[-1]) == 1 and (limit is None or done < limit):
            file = self._folder / f"{len(cursors):06}.npz"
            if not file.exists():
                rows = min(PAGE_SIZE, limit - done) if limit else PAGE_SIZE
                page = self._request(cursors[-1], rows)
                archive.save(file, archive.pack(_KIND, FORMAT, {}, **asdict(page)))
            page = _saved_page(file)
            done, total = done + page.size, page.total
            cursors.append((page.size and page.next_cursor) or "")
            report(done, min(filter(None, (total, limit)), default=None))
        if total and done < min(total, limit or total):
            log.warning("HAL counts %d records, and gave %d.", total, done)

    def pages(self) -> Iterator[Page]:
        return map(_saved_page, sorted(self._folder.glob("[0-9]*.npz")))

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        name = hashlib.blake2b(self._url("*", 0).encode(), digest_size=8).hexdigest()
        return self.settings.home / "hal" / name

    def _url(self, cursor: str, rows: int) -> str:
        filters = [f"{self.scope.keyword_field}:[* TO *]"]
        if domains := " OR ".join(map(json.dumps, self.scope.domain_values)):
            filters.append(f"domain_s:({domains})")
        query = {
            "q": "*:*",
            "fq": filters,
            "fl": f"docid,halId_s,domain_s,{self.scope.keyword_field}",
            "sort": "docid asc",
            "rows": rows,
            "cursorMark": cursor,
            "wt": "json",
        }
        return f"{self.settings.hal_url}?{urlencode(query, doseq=True)}"

    def _request(self, cursor: str, rows: int) -> Page:
        url = self._url(cursor, rows)
        try:
            data = retry(lambda: self._get(url), self.settings.retry_seconds, pause=_SHORTEST_PAUSE)
            return read_page(data, self.scope)
        except InputError as error:
            raise KeytermsError(
                f"{self.settings.hal_url}: {error}\nNothing was imported. The same command "
                "resumes where this stopped; with --restart it starts again."
            ) from None

    def _get(self, url: str) -> bytes:
        request = Request(url, headers={"User-Agent": "keyterms"})
        try:
            with urlopen(request, timeout=self.settings.timeout) as reply:
                self._has_answered = True
                data: bytes = reply.read(MAX_REPLY_BYTES)
                if reply.length and len(data) < MAX_REPLY_BYTES:
                    raise ConnectionError("the reply was cut short")
                return data
        except HTTPError as error:
            raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            failure = InputError(f"HAL cannot be reached ({error}). Check the address and network.")
            # A host that has never answered is more likely a wrong address than a hiccup.
            is_hiccup = self._has_answered or not isinstance(error, URLError)
            raise (Transient(failure) if is_hiccup else failure) from None

    def _refusal(self, error: HTTPError) -> Exception:
        with error:
            reason = error_in(error.read(MAX_REPLY_BYTES)) or error.reason
        failure = InputError(f"HAL answered with an error: HTTP {error.code}, {reason}")
        if error.code != HTTPStatus.TOO_MANY_REQUESTS and error.code < 500:
            return failure
        asked = error.headers.get("Retry-After", "")
        wait = int(asked) if asked.isdecimal() else 0
        if wait > self.settings.retry_seconds:
            return InputError(f"{failure}. It asks for a pause of {wait} seconds.")
        time.sleep(wait)
        return Transient(failure)


def _saved_page(file: Path) -> Page:
    _, details = archive.unpack(_KIND, FORMAT, file.read_bytes(), str(file))
    return Page(**details)
