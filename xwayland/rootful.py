"""The seat's X client on a rootful server, where openbox is the window manager.

It reports the windows, makes requests of the manager as a pager would, and notices what tools send by XTEST.
"""

import itertools
from collections import deque

from Xlib import X
from Xlib.ext import ge, xinput

from .barrier import Barriers
from .client import Client, nothing
from .connection import Connection, Event
from .interface import Done, ScreenListener
from .loop import Timer
from .transfers import Uploads
from .watched import Watched
from .windows import FULLSCREEN, MAXIMIZED

_FROM_A_PAGER = 2  # a manager obeys such a request without question
_REMINDER_SECONDS = 0.005
_XTEST_DEVICES = 4, 5  # the server's first pointer and keyboard for XTEST always have these ids
_RAW_EVENTS = (
    xinput.RawKeyPressMask
    | xinput.RawKeyReleaseMask
    | xinput.RawButtonPressMask
    | xinput.RawButtonReleaseMask
    | xinput.RawMotionMask
)


class Rootful(Client[ScreenListener]):
    """The methods that are not described here do what those of `Manager` do."""

    def resize(self, window_id: int, width: int, height: int) -> None:
        self._loop.post(lambda: self._x.window(window_id).configure(width=width, height=height))

    def set_states(self, window_id: int, maximized: bool, fullscreen: bool) -> None:
        def ask() -> None:
            first, second = map(self._x.atom, MAXIMIZED)
            self._ask(window_id, "_NET_WM_STATE", fullscreen, self._x.atom(FULLSCREEN), 0, _FROM_A_PAGER)
            self._ask(window_id, "_NET_WM_STATE", maximized, first, second, _FROM_A_PAGER)

        self._loop.post(ask)

    def close(self, window_id: int) -> None:
        self._loop.post(lambda: self._ask(window_id, "_NET_CLOSE_WINDOW", self._x.now(), _FROM_A_PAGER))

    def focus(self, window_id: int | None, done: Done = nothing) -> None:
        def ask() -> None:
            window = self._windows.mapped.get(window_id or X.NONE)
            if window:
                self._ask(window.id, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER, self._x.now())
            takes_it_itself = [window.id] if window and not window.hints.wants_focus else []
            self._after_the_manager(lambda: self._after_clients(takes_it_itself, done))

        self._loop.post(ask)

    def raise_window(self, window_id: int, done: Done = nothing) -> None:
        """Do nothing: the pointer goes to the window that is in front."""
        self._loop.post(done)

    def barrier(self, window_id: int, done: Done) -> None:
        """Call `done` once the clients that have the focus, the pointer or a menu have handled their input.

        The manager comes first, since it holds each click back until it has moved the focus.
        """

        def ask_clients() -> None:
            windows = self._windows
            menus = [each.id for each in windows.mapped.values() if each.popup and not each.hints.passive]
            concerned = filter(None, (window_id, windows.screen.active, windows.under_the_pointer(), *menus))
            one_of_each = {self._x.client_of(each): each for each in concerned}
            self._after_clients(list(one_of_each.values()), done)

        self._loop.post(lambda: self._after_the_manager(ask_clients))

    def catch_up(self, done: Done) -> None:
        """Call `done` once all that has been asked of the manager is done, and has been reported."""
        self._loop.post(lambda: self._after_the_manager(done))

    def _begin(self, x: Connection, uploads: Uploads) -> None:
        self._x, loop = x, self._loop
        self._has_a_manager = False
        self._unanswered: deque[Done] = deque()  # one for each move of the probe
        self._reminder: Timer | None = None
        self._probe_places = itertools.cycle((1, 0))
        self._windows = Watched(x, loop, self._listener.screen_changed)
        self._barriers = Barriers(x, loop, self._windows, self._threads)
        self._probe = x.window(x.root).create_window(0, 0, 1, 1, 0, 0, X.InputOnly)
        loop.on(X.ConfigureNotify, self._probe_moved)
        loop.on(X.PropertyNotify, self._root_changed)
        loop.on(ge.GenericEventCode, lambda _: self._listener.tool_sent_input())
        # Before version 2.1, raw events stop while any client has a grab.
        opcode = x.display.display.get_extension_major(xinput.extname)
        xinput.XIQueryVersion(display=x.display.display, opcode=opcode, major_version=2, minor_version=2)
        x.window(x.root).xinput_select_events([(device, _RAW_EVENTS) for device in _XTEST_DEVICES])
        # Xwayland now accepts clients. The first is the manager, which must find WM_S0 free.
        selection, now = x.atom("WM_S0"), x.now()
        x.display.grab_server()
        x.window(x.own).set_selection_owner(selection, now)
        x.window(X.NONE).set_selection_owner(selection, now)
        x.display.ungrab_server()

    def _ask(self, window_id: int, kind: str, *values: int) -> None:
        x = self._x
        x.send_message(window_id, kind, *values, by_way_of=x.root, mask=X.SubstructureRedirectMask)

    def _root_changed(self, event: Event) -> None:
        if not self._has_a_manager and event.atom == self._x.atom("_NET_SUPPORTING_WM_CHECK"):
            self._has_a_manager = True
            self._after_the_manager(self._listener.screen_ready)

    def _after_the_manager(self, done: Done) -> None:
        """Call `done` once the manager has handled its events, and those that its own requests caused."""

        def report() -> None:
            self._windows.refresh()
            done()

        self._move_probe(lambda: self._move_probe(report))

    def _move_probe(self, done: Done) -> None:
        """Move a window that is never shown. The manager has to grant that, in its turn among its events."""
        self._unanswered.append(done)
        self._probe.configure(x=next(self._probe_places))
        self._loop.cancel(self._reminder)
        self._reminder = self._loop.later(_REMINDER_SECONDS, self._remind)

    def _remind(self) -> None:
        """Send openbox an event. It leaves those that it reads while it starts until another comes."""
        if self._unanswered:
            self._ask(self._x.root, "_SEATPROXY_NUDGE")
            self._reminder = self._loop.later(_REMINDER_SECONDS, self._remind)

    def _probe_moved(self, event: Event) -> None:
        if event.window.id == self._probe.id and self._unanswered and not event.send_event:
            self._unanswered.popleft()()

    def _after_clients(self, window_ids: list[int], done: Done) -> None:
        if window_ids:
            self._barriers.start(window_ids[0], lambda: self._after_clients(window_ids[1:], done))
        else:
            self._after_the_manager(done)
