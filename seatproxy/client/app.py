"""A running app, and everything that can be done to it."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, Self, TypeVar, Unpack

from .. import actions
from ..actions import Action, ButtonName
from ..errors import Timeout, UsageError
from ..protocol import desktop, requests
from ..protocol.audit import Audit, Finding
from ..protocol.locators import Ref
from ..protocol.messages import Quit
from ..protocol.requests import AppInfo, Capture, Perform
from ..protocol.widgets import ChooseFiles, Menu, MenuItems, Tree
from ..protocol.windows import Describe, WaitForWindow, WindowInfo
from . import notes
from .client import Client
from .config import Command, LaunchConfig, Transport, check_timeout
from .connection import undo_if_cancelled
from .desktop import Notification, NotificationCalls, TrayItem, TrayItemCalls
from .frame import Frame
from .handles import Handle, blocking, blocking_property
from .locator import Locator, LocatorCalls, Text, Traits, excerpt, query, seconds
from .window import Window, WindowCalls

W = TypeVar("W", bound=WindowCalls[Any])
L = TypeVar("L", bound=LocatorCalls)
N = TypeVar("N", bound=NotificationCalls)
T = TypeVar("T", bound=TrayItemCalls)


class AppCalls(Handle, Generic[W, L, N, T]):
    _window_class: type[W]
    _locator_class: type[L]
    _notification_class: type[N]
    _tray_item_class: type[T]

    def __init__(self, client: Client, info: AppInfo) -> None:
        self.pid = info.pid
        self.transport = Transport(info.transport)
        self._client = client
        client.timeout = info.timeout
        client.trace = Path(os.fsdecode(info.trace)) if info.trace else None
        notes.follow(client)

    @property
    def trace_path(self) -> Path | None:
        """The folder of this run's trace, if it was launched with one."""
        return self._client.trace

    @blocking
    def spawn(self, command: Command, *, timeout: float | None = None) -> int:
        """Start another program on this seat, sharing its clipboard. Returns its pid once it shows."""
        words = [os.fsencode(word) for word in LaunchConfig(command).command]
        return self._client.call(requests.Spawn(words, timeout=timeout))

    @blocking
    def capture(self, settle: bool = True, region: Sequence[int] | None = None) -> Frame:
        """Return a picture of the active window, after a bounded wait for the repaint of earlier input."""
        return self._client.capture(Capture(settle), region)[0]

    @blocking
    def wait_idle(self, timeout: float | None = None) -> None:
        """Wait until the app has stopped working and drawing. A caret or a spinner does not count."""
        self._client.call(requests.WaitIdle(timeout=timeout))

    @blocking
    def wait_for_change(
        self, region: Sequence[int] | None = None, *, since: Frame | None = None, timeout: float | None = None
    ) -> Frame:
        """Wait until a region differs from how it is in `since`, or now. Returns the whole frame."""
        seconds = self._client.timeout if timeout is None else check_timeout(timeout)
        began = time.time()
        before = since.crop(since.region if region is None else region) if since else None
        for frame in self._client.frames(seconds, settle=False):
            before = before or frame.crop(frame.region if region is None else region)
            area = before.region
            if area.intersection(frame.region) != area or (frame.crop(area).array != before.array).any():
                if self._client.trace:
                    self._client.call(requests.Note("wait_for_change", {"region": area}, began=began))
                return frame
        error = Timeout(f"The region {tuple(area)} did not change within {seconds:g} s.")
        self._client.blame("wait_for_change", {"region": area}, error, began=began)
        raise error

    @blocking
    def click(
        self, x: float, y: float, button: ButtonName = "left", count: int = 1, modifiers: str = ""
    ) -> None:
        self._act(actions.Click(x, y, button, count, modifiers))

    @blocking
    def move(self, x: float, y: float) -> None:
        self._act(actions.Move(x, y))

    @blocking
    def mouse_down(self, button: ButtonName = "left") -> None:
        self._act(actions.Button(button, "down"))
        undo_if_cancelled(lambda: self._act(actions.Button(button, "up")))

    @blocking
    def mouse_up(self, button: ButtonName = "left") -> None:
        self._act(actions.Button(button, "up"))

    @blocking
    def scroll(self, x: float, y: float, dx: int = 0, dy: int = 0, modifiers: str = "") -> None:
        """Turn the wheel over a point, by notches. Positive is right and down."""
        self._act(actions.Scroll(x, y, dx, dy, modifiers))

    @blocking
    def drag(
        self, x: float, y: float, to_x: float, to_y: float, button: ButtonName = "left", modifiers: str = ""
    ) -> None:
        self._act(actions.Drag(x, y, to_x, to_y, button, modifiers))

    @blocking
    def drag_along(
        self, path: Sequence[Sequence[float]], button: ButtonName = "left", modifiers: str = ""
    ) -> None:
        """Press at the first (x, y) of the path, move through the others, and let go at the last."""
        self._act(actions.DragAlong(path, button, modifiers))

    @blocking
    def drop_files(self, paths: Sequence[str | os.PathLike[str]], x: float, y: float) -> None:
        """Drop files on a point, as from a file manager. Raises NotDelivered if the app refuses them."""
        self._act(actions.DropFiles(_absolute(paths), x, y))

    @blocking
    def choose_files(self, paths: Sequence[str | os.PathLike[str]], *, timeout: float | None = None) -> None:
        """Wait for an open, save or folder dialog, and answer it. Raises NotDelivered if it stays open."""
        self._client.call(ChooseFiles(_absolute(paths), timeout=seconds(timeout)))

    @blocking
    def press_key(self, key: str) -> None:
        """Press one key or a combination, such as "Enter", "ctrl+a" or "ctrl++"."""
        self._act(actions.Key(key))

    @blocking
    def key_down(self, key: str) -> None:
        """Hold a key, which repeats as a person's does."""
        self._act(actions.Key(key, "down"))
        undo_if_cancelled(lambda: self._act(actions.Key(key, "up")))

    @blocking
    def key_up(self, key: str) -> None:
        self._act(actions.Key(key, "up"))

    @blocking
    def type_text(self, text: str, *, secret: bool = False) -> None:
        """Type any Unicode text, whatever the desktop's layout. Secret text is kept out of traces."""
        self._act(actions.Text(text, secret))

    @blocking
    def batch(self, actions: Iterable[Action | Mapping[str, Any]], *, timeout: float | None = None) -> int:
        """Check all the actions, then run them in order, within `timeout` seconds. Returns how many.

        At the first failure what is held is released, and the error's `delivered` says how far it got.
        """
        batch: list[Any] = list(actions)
        return self._client.call(Perform(batch, balanced=True, timeout=timeout))

    @blocking
    def get_clipboard(self, *, primary: bool = False, type: str | None = None) -> Any:
        """Return the text on the agent's own clipboard, or "" if none. Given a MIME type, return bytes."""
        data = self._client.call(requests.GetClipboard(type, primary))
        return data if type else data.decode(errors="replace")

    @blocking
    def set_clipboard(self, text: str | bytes, *, primary: bool = False, type: str | None = None) -> None:
        """Put text or bytes on the agent's own clipboard. Bytes need a MIME type, and text may have one."""
        words, data = (text, None) if isinstance(text, str) else (None, text)
        self._client.call(requests.SetClipboard(words, data, type, primary))

    @blocking
    def clipboard_types(self, *, primary: bool = False) -> list[str]:
        """Return the MIME types in which the agent's clipboard can be read."""
        return self._client.call(requests.ClipboardTypes(primary))

    @blocking_property
    def windows(self) -> list[W]:
        """The app's windows, oldest first."""
        return [self._window(info) for info in self._client.call(Describe()).windows]

    @blocking
    def wait_for_window(self, title: str, *, timeout: float | None = None) -> W:
        """Wait for a window with that text in its title. An exact match wins, and then the newest."""
        return self._window(self._client.call(WaitForWindow(title, timeout=timeout)))

    @blocking_property
    def notifications(self) -> list[N]:
        """The notifications that have not been clicked, dismissed or withdrawn, oldest first."""
        return [self._notification(info) for info in self._client.call(desktop.ListNotifications())]

    @blocking
    def wait_for_notification(self, text: str = "", *, timeout: float | None = None) -> N:
        """Wait for a notification with that text in its title or body. The newest wins."""
        return self._notification(self._client.call(desktop.WaitForNotification(text, timeout=timeout)))

    @blocking_property
    def tray(self) -> list[T]:
        """The app's items in the tray, oldest first."""
        return [
            self._tray_item_class(info.id, info.title, info.tooltip, info.status, self._client)
            for info in self._client.call(desktop.ListTray())
        ]

    @blocking_property
    def opened_urls(self) -> list[str]:
        """The links and mail that the app has asked the desktop to open, oldest first."""
        return self._client.call(desktop.OpenedUrls())

    @blocking_property
    def keyring_labels(self) -> list[str]:
        """The labels of the secrets in the seat's keyring, sorted. It has one with `keyring=True`."""
        return self._client.call(desktop.KeyringLabels())

    @blocking_property
    def person_used_at(self) -> float | None:
        """When the person last pressed a key or button, or scrolled, in the app, as time.time() counts."""
        return self._client.call(Describe()).person_used_at

    @blocking
    def watch(self, *, port: int | None = None, interactive: bool = False) -> str:
        """Serve a headless seat over VNC until it ends. Returns a private socket's path, or "127.0.0.1:PORT".

        A port (0 for any) admits only your own user. An interactive viewer counts as the person.
        """
        if not (port is None or (type(port) is int and 0 <= port <= 65535)):
            raise UsageError(f"port must be 1 to 65535, or 0 for any free one, not {port!r}.")
        return os.fsdecode(self._client.call(requests.Watch(port, bool(interactive))))

    @blocking
    def tree(
        self,
        *,
        find: Text | None = None,
        front: bool = False,
        changed: bool = False,
        brief: bool = False,
        limit: int | None = None,
    ) -> str:
        """Return an outline of the widgets in the frame: role, name, value, state, a ref, and bounds.

        It can be cut to those that have the text `find`, to the menu or dialog in `front`, to what `changed`
        since the last call, and to `limit` lines. A `brief` one has few bounds, and is in reading order.
        """
        return self._client.call(Tree(excerpt(find, brief, limit), bool(front), bool(changed)))

    @blocking
    def audit(
        self,
        *,
        tab: bool = False,
        screenshot: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
    ) -> list[Finding]:
        """Compare the tree with the pixels, and return the faults, with whatever could not be checked.

        `tab` also presses Tab round the window. `screenshot` is a file for a picture with them marked.
        """
        from .marking import marked

        frame = self._client.capture(Capture(True), None)[0] if screenshot else None  # before Tab scrolls
        findings = self._client.call(Audit(tab, timeout=seconds(timeout)))
        if frame and screenshot:
            marked(frame, findings).save(screenshot)
        return findings

    @blocking
    def menu(self, *path: str, timeout: float | None = None) -> None:
        """Click through a menu, as in menu("File", "Save As..."). The first may be an open menu's item."""
        self._client.call(Menu(list(path), timeout=seconds(timeout)))

    @blocking
    def menu_items(self, *path: str, marked: bool = False, timeout: float | None = None) -> list[str]:
        """Return the names of all of a menu's items, and close it. No path is the open menu, or the bar.

        If `marked`, a name is followed by ">" for a submenu, and by "(checked)" or "(disabled)".
        """
        return self._client.call(MenuItems(list(path), bool(marked), timeout=seconds(timeout)))

    @blocking
    def quit(self, *, timeout: float | None = None) -> int | None:
        """Close the windows as a person would, wait for the app to exit, and remove the seat.

        Returns its exit status. If the app stays, as it does to ask whether to save, this raises and the
        seat lives on.
        """
        notes.ends_with(self._client, sys.exception())  # as in a `finally` block
        status = self._client.call(Quit(timeout=timeout))
        self._client.stop()
        return status

    def locator(
        self,
        role: str | None = None,
        name: Text | None = None,
        text: Text | None = None,
        **traits: Unpack[Traits],
    ) -> L:
        """Locate the widget with that role, with exactly that name, and whose text contains `text`.

        Or with exactly that `label`, `placeholder`, `id` or `description`. Or, by sight alone, the words
        `ocr` or the picture in the file `image`.
        """
        return self._locator_class(self._client, (query(role, name, text, traits),))

    def ref(self, ref: str) -> L:
        """Locate the widget to which a tree gave this ref, in this process or another."""
        return self._locator_class(self._client, (Ref(ref),))

    def _act(self, action: Action) -> None:
        self._client.call(Perform([action]))

    def _notification(self, info: desktop.NotificationInfo) -> N:
        fields = info.id, info.title, info.body, info.actions, info.app_name
        return self._notification_class(*fields, self._client)

    def _window(self, info: WindowInfo) -> W:
        fields = info.id, info.title, info.app_id, info.size, info.active, info.parent_id
        return self._window_class(*fields, self._client, self._locator_class)


def _absolute(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    is_list = isinstance(paths, Sequence) and not isinstance(paths, str)
    if not (is_list and all(isinstance(path, str | os.PathLike) and path for path in paths)):
        raise UsageError(f"paths must be a list of files, such as ['a.png'], not {paths!r:.200}.")
    return [os.path.abspath(path) for path in paths]


class App(AppCalls[Window, Locator, Notification, TrayItem]):
    """A running app, from `launch` or `connect`. Coordinates are pixels of the captured frame.

    An input call returns once the app has read its events.
    """

    _window_class = Window
    _locator_class = Locator
    _notification_class = Notification
    _tray_item_class = TrayItem

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Stops an app that this process launched, and only leaves one that it connected to."""
        try:
            notes.ends_with(self._client, sys.exception())
        finally:
            self._client.leave()

    def stop(self) -> None:
        """End the app and all it started, and remove the seat. Does nothing the second time.

        An app that is at work, such as on a save, may finish first. It is not asked to save.
        """
        try:
            notes.ends_with(self._client, sys.exception())  # as in a `finally` block
        finally:
            self._client.stop()

    def record_video(self, path: str | os.PathLike[str]) -> contextlib.AbstractContextManager[None]:
        """Film the app as WebM for the length of a `with` block. Needs the av extra."""
        from .video import record

        return record(self._client, path)
