"""The calls that the inspector's page makes over its WebSocket, and their answers."""

import asyncio
import contextlib
from typing import Literal, assert_never

import msgspec
from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from .. import actions
from ..client.handles import in_thread
from ..errors import Error
from ..protocol import recording
from ..protocol.listing import ListMatches
from ..protocol.requests import Perform, Release
from ..protocol.windows import ActivateWindow
from .inspected import InspectedApp
from .parsing import parse

_GOODBYE_SECONDS = 5


class _Call(Struct, tag=str.lower):
    pass


class Hello(_Call):
    pass


class Snapshot(_Call):
    after: int


class Tree(_Call):
    pass


class Match(_Call):
    source: str


class Pick(_Call):
    subject: recording.PointOrRef


class Act(_Call):
    action: actions.Click | actions.Move | actions.Button | actions.Scroll | actions.Key | actions.Text


class Activate(_Call):
    window: int


class Record(_Call):
    on: bool


class Assert(_Call):
    claim: Literal["text", "visible", "screenshot"]
    subject: recording.PointOrRef


class Script(_Call):
    pass


class Finish(_Call):
    pass


Call = Hello | Snapshot | Tree | Match | Pick | Act | Activate | Record | Assert | Script | Finish
_IN_ORDER = Act | Activate | Record | Assert | Finish  # the person's deeds, which a slow one holds back


class _Message(Struct):
    id: int
    call: msgspec.Raw


class PageConnection:
    """Answers one page's calls side by side, and releases what it held when it closes."""

    def __init__(self, inspected: InspectedApp, page: ServerConnection) -> None:
        self._inspected = inspected
        self._client = inspected.client
        self._page = page
        self._held: set[str] = set()
        self._tree: object = None
        self._turn = asyncio.Lock()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as calls:
                while True:  # until the socket closes, which cancels the calls
                    message = msgspec.json.decode(await self._page.recv(), type=_Message)
                    calls.create_task(self._reply(message))
        except* ConnectionClosed:
            pass
        finally:
            if self._held:
                with contextlib.suppress(Error):
                    await in_thread(lambda: self._client.call(Release()), cancellable=False)

    async def say_goodbye(self) -> None:
        """Tell the page that the inspector ends on purpose, and give it the test with its last steps."""
        goodbye = {"goodbye": {"script": self._inspected.shown_script(is_final=True)}}
        with contextlib.suppress(ConnectionClosed, TimeoutError):
            async with asyncio.timeout(_GOODBYE_SECONDS):  # a page that is asleep reads nothing
                await self._page.send(msgspec.json.encode(goodbye), text=True)

    async def _reply(self, message: _Message) -> None:
        reply: dict[str, object] = {"id": message.id}
        try:
            call: Call = msgspec.json.decode(message.call, type=Call)
            async with self._turn if isinstance(call, _IN_ORDER) else contextlib.nullcontext():
                reply["value"] = await in_thread(lambda: self._answer(call))
        except (Error, msgspec.DecodeError) as error:
            reply["error"] = _encodable(str(error))
        except Exception as error:  # or the page would wait for ever
            reply["error"] = f"A fault in seatproxy ended this call: {error!a:.300}. Please report it."
        await self._page.send(msgspec.json.encode(reply), text=True)

    def _answer(self, call: Call) -> object:
        inspected, ask = self._inspected, self._client.call
        match call:
            case Hello():
                return {"failure": inspected.failure and _encodable(inspected.failure)}
            case Snapshot():
                return inspected.snapshot(call.after)
            case Tree():
                return self._changed_tree()
            case Match():
                return ask(ListMatches(parse(inspected.app, call.source)))
            case Pick():
                return ask(recording.Pick(call.subject))
            case Act():
                self._act(call.action)
            case Activate():
                ask(ActivateWindow(call.window))
            case Record():
                inspected.start_recording() if call.on else inspected.stop_recording()
            case Assert():
                ask(recording.AddAssertion(call.claim, call.subject))
            case Script():
                return inspected.shown_script()
            case Finish():
                inspected.finished.set()
            case _:
                assert_never(call)
        return None

    def _changed_tree(self) -> object:
        """Return the tree, or None if the page has it. After an error, the page has no tree."""
        known, self._tree = self._tree, None
        tree = self._tree = self._inspected.tree()
        return None if tree == known else tree

    def _act(self, action: actions.Action) -> None:
        """Carry out an action. A key or button counts as held from before it goes down until it is up."""
        part, state = (
            getattr(action, "key", None) or getattr(action, "button", ""),
            getattr(action, "state", ""),
        )
        if state == "down":
            self._held.add(part)
        self._client.call(Perform([action]))
        if state == "up":
            self._held.discard(part)


def _encodable(text: str) -> str:
    """Replace what JSON cannot carry, such as the bytes of a file's name that are no text."""
    return text.encode(errors="replace").decode()
