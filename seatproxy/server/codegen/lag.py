"""Whether the frame shows what came of the input so far. A quick hand can be ahead of the app."""

import contextlib
import math

from ...errors import Error
from ..core.waits import Deadline
from ..session import Session

_DRAWING_SECONDS = 0.08  # an app that has drawn nothing for so long after reading input has nothing to draw


class Lag:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._must_ask = False
        self._read_at = -math.inf

    @property
    def is_behind(self) -> bool:
        session = self._session
        return (
            session.changed_at < self._read_at and session.services.now() < self._read_at + _DRAWING_SECONDS
        )

    def note_input(self) -> None:
        self._must_ask, self._read_at = True, math.inf

    async def follow(self) -> None:
        session = self._session
        with contextlib.suppress(Error):  # the app has gone
            while await session.waits.until(lambda: self._must_ask):
                self._must_ask = False
                with Deadline(math.inf, renewable=False, now=session.services.now).applied():
                    await session.barrier()
                self._read_at = math.inf if self._must_ask else session.services.now()
