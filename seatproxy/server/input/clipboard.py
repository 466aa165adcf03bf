"""Requests for the agent's clipboard and primary selection."""

from collections.abc import Callable

from ...actions import Key
from ...errors import Error, NotDelivered, UsageError
from ...protocol.requests import ClipboardTypes, GetClipboard, Paste, Perform, SetClipboard
from ...wayland.input.selection import TEXT_TYPES, Content, Copied, Held, Selection, holds_data
from ..capture.repaint import Repaint
from ..core.router import Router
from ..core.waits import deadline
from ..session import Session
from ..tracing.tracer import Tracer
from . import handover
from .performer import Performer

_READ_SECONDS = 2.0  # for an app that has come to rest without asking for what it is to paste


class Clipboard:
    def __init__(
        self, router: Router, session: Session, repaint: Repaint, tracer: Tracer, performer: Performer
    ) -> None:
        self._router = router
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        self._performer = performer
        router.serve(ClipboardTypes, self._types)
        router.serve(GetClipboard, self._read)
        router.serve(SetClipboard, self._write, needs_app=False)
        router.serve(Paste, self._paste)

    async def _types(self, request: ClipboardTypes) -> list[str]:
        return _types_of(await self._content(request.primary))

    async def _read(self, request: GetClipboard) -> bytes:
        session, content = self._session, await self._content(request.primary)
        offered = _types_of(content)
        mime_type = next((name for name in _spellings(request.mime_type) if name in offered), None)
        if not (content and mime_type):
            if request.mime_type is None:
                return b""
            raise UsageError(f"The clipboard has no {request.mime_type!r}. Its types are {offered}.")
        results: list[bytes | None] = []

        def ask(done: Callable[[], None]) -> None:
            def store(data: bytes | None) -> None:
                results.append(data)
                done()

            content.send(mime_type, session.services.collect(store))

        await session.answered(ask)
        if results[0] is None or (not results[0] and mime_type not in TEXT_TYPES):
            raise Error(f"{session.name} did not hand over the {mime_type} it copied, or that was too large.")
        return results[0]

    async def _write(self, request: SetClipboard) -> None:
        seat, selection = self._session.seat, self._selection(request.primary)
        # Not the content: passwords get pasted.
        async with self._tracer.step(
            "set_clipboard", {"primary": request.primary, "mime": request.mime_type}
        ):
            data = request.data if request.text is None else request.text.encode()
            if data is None or (request.text is None and not request.mime_type):
                raise UsageError("Give text, or bytes with their type, such as type='image/png'.")
            if not (request.mime_type or "").isprintable():
                raise UsageError(f"{request.mime_type!r} is not a MIME type.")
            if request.mime_type in (None, *TEXT_TYPES):
                _check_plain_text(data)
            async with self._session.input_lock.held():
                await self._repaint.catch_up()  # or a copy that is still under way would replace this
                self._tracer.acts()
                selection.replace(seat.agent, Held(seat.services, _spellings(request.mime_type), data))
                await self._session.barrier()

    async def _paste(self, request: Paste) -> None:
        session, seat = self._session, self._session.seat
        text = Held(seat.services, TEXT_TYPES, request.text.encode())
        async with self._performer.turn():
            before = await self._content(primary=False)
            if isinstance(before, Copied) and not before.saved:
                await handover.save(session, before)
            seat.clipboard.replace(seat.agent, text)
            try:
                await session.barrier()
                await self._router.call(Perform([Key(request.key)]))
                await self._repaint.catch_up()  # an app may ask late, and more than once
                if not text.was_read:
                    patience = min(_READ_SECONDS, deadline().patience)
                    if not await session.waits.until(lambda: text.was_read, patience):
                        raise NotDelivered(f"{session.name} did not read the clipboard after {request.key}.")
                    await self._performer.sync()
                    await self._repaint.catch_up()
            finally:
                seat.clipboard.replace(seat.agent, before)  # no await, so a cancelled call does it too
            await session.barrier()

    async def _content(self, primary: bool) -> Content | None:
        await self._repaint.catch_up()  # a browser copies some time after it has read ctrl+c
        return self._selection(primary).contents.get(self._session.seat.agent)

    def _selection(self, primary: bool) -> Selection:
        return self._session.seat.primary if primary else self._session.seat.clipboard


def _check_plain_text(data: bytes) -> None:
    """Refuse what an app would paste as something else. It reads plain text as UTF-8, up to a NUL."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        raise UsageError(f"Byte {error.start} of the text is not UTF-8. Convert the text.") from None
    if b"\0" in data:
        raise UsageError(f"Byte {data.index(0)} of the text is a NUL. If it is UTF-16, convert it to UTF-8.")


def _types_of(content: Content | None) -> list[str]:
    return [name for name in dict.fromkeys(content.mime_types if content else []) if holds_data(name)]


def _spellings(mime_type: str | None) -> tuple[str, ...]:
    """Apps know plain text by several names."""
    return TEXT_TYPES if mime_type is None or mime_type in TEXT_TYPES else (mime_type,)
