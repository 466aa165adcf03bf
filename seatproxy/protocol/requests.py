"""Requests about the seat, its input, its frames and its trace. Windows and widgets have their own files."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from ..actions import Action
from ..trace.records import Failure, View
from ..trace.secrets import Secrets
from .messages import Request, Seconds

MimeType = Annotated[str, Meta(min_length=1, max_length=255)]


class AppInfo(Struct):
    pid: int
    transport: str
    timeout: float
    trace: bytes | None


class WaitForApp(Request[AppInfo]):
    needs_window: bool = True
    """If False, a seat that has a screen answers at once."""


class Spawn(Request[int]):
    """Start another program on the seat. Returns its pid."""

    command: Annotated[list[bytes], Meta(min_length=1)]


class ServeDevTools(Request[int]):
    """Open a DevTools port for a browser that was launched with --remote-debugging-pipe. Returns the port."""


class Watch(Request[bytes]):
    """Serve the headless compositor over VNC. Returns the address."""

    port: Annotated[int, Meta(ge=0, le=65535)] | None
    interactive: bool


class Detach(Request[None]):
    """Let the seat outlive its owner, until Stop, the app's exit, or this long without a request."""

    idle_timeout: Seconds


class Perform(Request[int]):
    """Carry out actions in order. Returns how many were delivered."""

    actions: list[Action]
    balanced: bool = False
    """True for a batch, which must release what it presses."""
    observation_id: str | None = None
    paced: bool = False
    """Let the app finish what a click or a shortcut began, such as a dialog, before the next action."""

    @property
    def kind(self) -> str:
        alone = len(self.actions) == 1 and not self.balanced
        return str(self.actions[0].__struct_config__.tag) if alone else "batch"


class Check(Request[None]):
    """Raises if Perform would refuse these actions. Sends nothing."""

    actions: list[Action]
    balanced: bool = False


class Release(Request[None]):
    """Let go of every key and button that the agent holds."""


class TakeTurn(Request[None]):
    """Make it the agent's turn as its input would, but send none. Returns once the app has read that.

    It comes before anything that acts on the app by another route than the seat. Otherwise the app would
    act with the person's clipboard, and could take their focus.
    """


class StartedByThePerson(Request[None]):
    """The person started this app to use it themselves, so its windows take their keys without a click."""


class ClipboardTypes(Request[list[str]]):
    primary: bool = False


class GetClipboard(Request[bytes]):
    """Read the clipboard. Without a type this is its text, which is empty if there is none."""

    mime_type: MimeType | None = None
    primary: bool = False


class SetClipboard(Request[None]):
    text: str | None = None
    data: bytes | None = None
    mime_type: MimeType | None = None
    primary: bool = False


class Paste(Request[None]):
    """Have the app paste a text by pressing a key. Whatever happens, the clipboard is then as it was.

    Raises NotDelivered if the app does not read the text.
    """

    text: str
    key: str = "ctrl+v"


class FrameInfo(Struct):
    """Describes a captured frame.

    The pixels are in this connection's shared memory, whose fd comes with the reply when it is new.
    """

    width: int
    height: int
    scale: float
    settled: bool
    unsettled_because: str | None
    version: int
    """The scene's version. Events are numbered by it too."""
    sheets: list[int]
    """The inode of each shared memory that the server still uses. The first has this frame."""
    stamps: list[int]
    """One for each equal strip of rows. While it stays the same on this connection, so does the strip."""
    observation_id: str | None = None


class Capture(Request[FrameInfo]):
    settle: bool = True
    observe: bool = False
    wait_for_window: bool = True
    needs_window: bool = False
    """Whether an empty screen counts as no picture."""
    timers: bool = True
    """Whether the timers that input began in the app are waited for too."""


class CatchUp(Request[None]):
    """Wait for the repaint that input caused, if that has not been done."""


class NoteQuestions(Request[None]):
    """Tell when the app is asked about its widgets, so that the next capture does not wait for that work."""

    are_over: bool


class ExpectRepaint(Request[None]):
    """Make the next capture wait for a repaint: the app was acted on by another route than the seat."""

    as_input: bool = False
    """Whether that may have begun timers, as input does."""


class WaitIdle(Request[None]):
    pass


class StartTrace(Request[bytes]):
    """Start a trace in a new folder under `parent`, and return that folder."""

    parent: bytes


class Note(Request[None]):
    """Add to the trace a step that the client took by itself."""

    step: str
    details: dict[str, Any]
    failure: Failure | None = None
    began: float | None = None
    """When the step began, as time.time() counts."""
    log: list[tuple[float, str]] = []  # noqa: RUF012
    screenshot: dict[str, View] = {}  # noqa: RUF012
    """Pictures that the client has put in the trace's folder."""


class GetSecrets(Request[Secrets]):
    """Return digests of the secrets, for a client that adds to the trace once the seat has gone."""
