"""What the window manager offers, reports and needs. Importing this loads no python-xlib and does no I/O."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

Which = Literal["clipboard", "primary"]
Wish = Literal["activate", "maximize", "unmaximize", "fullscreen", "unfullscreen", "minimize"]
DropNews = Literal["accepted", "refused", "read", "finished", "failed"]
DropReport = Callable[[DropNews], object]
Done = Callable[[], object]
Reply = Callable[[bytes | None], object]


@dataclass(frozen=True, slots=True)
class XWindow:
    """A mapped top-level window. Its rectangle is that of its surface, in X root coordinates."""

    id: int
    surface_id: int
    x: int
    y: int
    width: int
    height: int
    title: str = ""
    app_id: str = ""
    min_size: tuple[int, int] = (0, 0)
    max_size: tuple[int, int] = (0, 0)
    """Its largest size. As in xdg_toplevel, 0 is no limit."""
    transient_for: int | None = None
    """The window whose dialog it is. Like `parent`, it is reported, not gone, and part of no cycle."""
    popup: bool = False
    passive: bool = False
    """A popup that takes no input, such as a tooltip."""
    parent: int | None = None
    """What a popup belongs to."""
    pid: int = 0
    """The pid of its client, or 0 if that is unknown."""
    modal: bool = False
    splash: bool = False
    wants_focus: bool = True
    """Whether it wants the focus when it opens."""
    decorated: bool | None = None
    """Whether it wants a frame from the window manager, or None if it has not said."""
    maximized: bool = False
    fullscreen: bool = False
    frame: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Its rectangle with its title bar and border. Only a rootful server tells that, and the states."""


@dataclass(frozen=True, slots=True)
class XScreen:
    """What shows on a rootful server."""

    windows: tuple[XWindow, ...] = ()
    """From bottom to top, with the popups."""
    active: int | None = None


class WindowManager(Protocol):
    """The methods of `Manager`, for code that must not import it. They are described there."""

    def resize(self, window_id: int, width: int, height: int) -> None: ...
    def set_states(self, window_id: int, maximized: bool, fullscreen: bool) -> None: ...
    def close(self, window_id: int) -> None: ...
    def focus(self, window_id: int | None, done: Done) -> None: ...
    def raise_window(self, window_id: int, done: Done) -> None: ...
    def barrier(self, window_id: int, done: Done) -> object: ...
    def begin_drop(
        self, window_id: int, point: tuple[int, int], uri_list: bytes, report: DropReport
    ) -> None: ...
    def hover_drop(self) -> None: ...
    def end_drop(self, release: bool) -> None: ...
    def read_selection(self, which: Which, mime_type: str, done: Reply) -> None: ...
    def own_selection(self, which: Which, mime_types: Iterable[str], done: Done) -> None: ...


class Idleness(Protocol):
    """One moment at which a process was waiting for events."""

    def lasts(self) -> bool:
        """Whether none of the threads concerned has woken since."""

    def was_broken_by_an_event(self) -> bool:
        """Whether a thread that reads events has woken since."""


class Process(Protocol):
    def asleep(self) -> bool:
        """Whether the main thread is asleep."""

    def idle(self) -> Idleness | None: ...


class Threads(Protocol):
    """Tells what the threads of a process are doing, from the system's scheduler."""

    def watch(self, pid: int, /) -> Process | None:
        """Start watching a process. Return None if it is gone or out of sight."""

    def delays_until_it_has_run(self, pid: int, /) -> Iterator[float]:
        """Yield seconds to sleep, until the main thread has had a turn on a processor or wants none."""


class Listener(Protocol):
    """Gets the reports of the seat's X client. It is called on that client's thread, and must not block."""

    def selection_taken(self, which: Which, mime_types: list[str], /) -> None:
        """An X client took a selection. The list is empty if it let go or died."""

    def selection_requested(self, which: Which, mime_type: str, reply: Reply, /) -> None:
        """An X client is pasting from us. Call `reply` once, from any thread; None refuses."""

    def failed(self, error: Exception, /) -> None:
        """The client has ended, most likely with the server. No callback follows, pending or not."""


class ManagerListener(Listener, Protocol):
    def window_changed(self, window: XWindow, /) -> None:
        """A window was paired with its surface, or has changed since."""

    def window_wishes(self, window_id: int, wish: Wish, /) -> None:
        """A client asks for something that is not the manager's to grant. This may precede the pairing."""

    def window_gone(self, window_id: int, /) -> None:
        """A window was unmapped. It may come back, with a new surface."""


class ScreenListener(Listener, Protocol):
    def screen_ready(self) -> None:
        """The window manager has started."""

    def screen_changed(self, screen: XScreen, /) -> None: ...

    def tool_sent_input(self) -> None:
        """A client has sent input by XTEST."""
