"""The one retry policy, for the cluster and every other service: back-off with jitter."""

import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_delay,
    stop_when_event_set,
    wait_random_exponential,
)

from indexer.errors import KeytermsError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 5.0
# A hiccup is not worth a line in the log.
_ATTEMPTS_BEFORE_WARNING = 5


class Transient(Exception):
    """Raised by a call that is safe to repeat and may yet work. `error` is what the user sees."""

    def __init__(self, error: KeytermsError) -> None:
        super().__init__(error)
        self.error = error


def retry(
    call: Callable[[], Result],
    seconds: float,
    *,
    pause: float = FIRST_PAUSE,
    cancel: threading.Event | None = None,
) -> Result:
    """Repeat `call` while it raises Transient. After `seconds`, or on `cancel`, raise its error.

    `pause` is the shortest wait between two attempts.
    """
    cancel = cancel or threading.Event()

    def sleep(duration: float) -> None:
        cancel.wait(duration)

    policy = Retrying(
        retry=retry_if_exception_type(Transient),
        wait=wait_random_exponential(2 * pause, min=pause, max=max(LONGEST_PAUSE, 2 * pause)),
        stop=stop_after_delay(seconds) | stop_when_event_set(cancel),
        sleep=sleep,
        before_sleep=_warn,
        reraise=True,
    )
    try:
        return policy(call)
    except Transient as failure:
        raise failure.error from None


def _warn(state: RetryCallState) -> None:
    if state.outcome and state.attempt_number == _ATTEMPTS_BEFORE_WARNING:
        log.warning("%s Still trying.", str(state.outcome.exception()).partition("\n")[0])
