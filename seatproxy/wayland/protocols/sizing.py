"""The size and states that a window is told to have, on either transport.

On a desktop the compositor decides what is maximized, fullscreen or tiled. The size of a floating
window is the app's to choose, so we can name one without asking. The private headless compositor
floats everything and has no wishes of its own, so there all is decided here.
"""

import array
from collections.abc import Callable
from typing import Protocol, runtime_checkable

from ..scene.decoration import BAR_HEIGHT, wants_decoration
from ..scene.windows import Window
from ..wire.link import Resource
from .connection import Connection, Size

MAXIMIZED, FULLSCREEN, RESIZING, ACTIVATED = 1, 2, 3, 4
TILED = frozenset({5, 6, 7, 8})
_APPS_CHOICE = (0, 0)
_ECHO_SECONDS = 1.0  # sway repeats a window's size to it up to 0.2 s late


class Sizing:
    def __init__(
        self, link: Connection, window: Window, on_host: Resource, tell_app: Callable[[], None]
    ) -> None:
        self.size: Size = _APPS_CHOICE
        self.drawn_for = False  # whether the app has drawn since it was last told anything
        self.host_has_answered = False  # since `ask_host_for_its_size`
        self.link, self._proxy = link, link.proxy
        self._window = window
        self._on_host = on_host
        self._tell_app = tell_app
        self._host_size: Size = _APPS_CHOICE
        self._host_states: set[int] = set()
        self._own_states: dict[int, Size] = {}  # granted here, each with its size
        self._floating_size: Size = _APPS_CHOICE
        self._as_if_tiled = False
        self._fitted: Size | None = None
        self._replaced: dict[Size, float] = {}

    @property
    def states(self) -> set[int]:
        states = (self._host_states - {ACTIVATED}) | self._own_states.keys()
        return states | TILED if self._as_if_tiled and self.floating else states

    @property
    def floating(self) -> bool:
        return not (self._own_states or self._host_states & {MAXIMIZED, FULLSCREEN, *TILED})

    @property
    def host_always_says_maximized(self) -> bool:
        """Whether the host calls the window tiled and maximized, whatever it is.

        Hyprland does, to keep apps from drawing a frame. It takes a request to unmaximize for a toggle.
        """
        return self.link.host_is_hyprland and self._host_states >= TILED

    @property
    def fullscreen_would_take_the_focus(self) -> bool:
        """Whether going fullscreen could move the desktop's focus here, as it does on sway."""
        on_a_desktop = not self._proxy.headless and "wl_seat" in self.link.host_globals
        return on_a_desktop and self._window.mapped and ACTIVATED not in self._host_states

    def host_has(self, state: int) -> bool:
        return state in self._host_states

    def host_configured(self, width: int, height: int, states: bytes) -> bool:
        """Take in a configure from the host. Return whether it has anything new for the app."""
        self.follow_app()
        before, was_floating = (self.size, self.states), self.floating
        size, repeated = (width, height), (width, height) == self._host_size
        self._host_size, self._host_states = size, set(array.array("I", states))
        self.host_has_answered = True
        if not self._window.mapped:
            self._floating_size = self._first_size()
        if self._own_states and (self._proxy.headless or not self._host_states & TILED):
            pass
        elif not (self.floating and was_floating and self._window.mapped):
            self.size = size if any(size) else self._floating_size
        elif any(size) and not (repeated or self._proxy.headless or self._is_echo(size)):
            self.size = size
        return (self.size, self.states) != before

    def follow_app(self) -> None:
        """Take over the size of a floating window, which may have resized itself."""
        if self.floating and self._window.mapped:
            if self.drawn_for:
                self.size = self._window.geometry[2:]
            self._floating_size = self.size

    def resize(self, size: Size, as_if_tiled: bool) -> None:
        """Tell the app to take this size, without asking the host."""
        now = self._proxy.services.now()
        self._replaced = {old: at for old, at in self._replaced.items() if now - at < _ECHO_SECONDS}
        self._replaced[self._window.geometry[2:]] = now
        self.size, self._as_if_tiled = size, as_if_tiled
        if not (self.floating or any(self._host_size)):
            self._floating_size = size  # the host calls it tiled, but leaves its size to the app
        self._tell_app()

    def ask_host_for_its_size(self) -> None:
        """Have the host configure a window that is not fullscreen. This request then changes nothing."""
        self.host_has_answered = False
        self._ask_host("unset_fullscreen")

    def fill_the_screen(self) -> None:
        """Tell a newly mapped window its first size again, since Qt lets the app overrule that."""
        is_misfit = self._floating_size not in (_APPS_CHOICE, self._window.geometry[2:])
        if self._proxy.scene.screen and self.floating and is_misfit:
            self.resize(self._floating_size, as_if_tiled=False)

    def fit_to_screen(self) -> None:
        """Shrink a window that is larger than the screen, or its buttons would be out of reach.

        Room is left for its title bar, unless the window is meant to fill the screen.
        """
        screen, window = self._proxy.scene.screen, self._window
        if screen and window.mapped and window.resizable and self.floating:
            size = window.geometry[2:]
            is_main_or_as_large = self._proxy.scene.is_main(window) or (
                size[0] >= screen.width and size[1] >= screen.height
            )
            room = screen[2:] if is_main_or_as_large else self._room_under_a_title_bar()
            width, height = map(min, size, map(max, room, window.min_size))
            if (width, height) not in (size, self._fitted):  # it is asked only once
                self._fitted = width, height
                self.resize(self._fitted, as_if_tiled=False)

    def maximize(self, on: bool, *, by_app: bool) -> None:
        if self._proxy.headless:
            # Many apps maximize themselves as they start, which must not undo the size given at launch.
            self._grant(MAXIMIZED, on, (by_app and self._proxy.size) or self._proxy.screen)
        else:
            self._ask_host("set_maximized" if on else "unset_maximized")

    def toggle_maximized(self) -> None:
        """Do what the button on a screen's title bar does. The bar stays in view, to undo it."""
        self._grant(MAXIMIZED, MAXIMIZED not in self._own_states, self._room_under_a_title_bar())

    def make_fullscreen(self, on: bool, output: Resource | None = None) -> None:
        if self._proxy.headless:
            self._grant(FULLSCREEN, on, self._proxy.screen)
        elif on and self.fullscreen_would_take_the_focus and not self.host_has(FULLSCREEN):
            self._grant(FULLSCREEN, True, self._window.geometry[2:])  # it fills its window instead
        else:
            if FULLSCREEN in self._own_states:
                self._grant(FULLSCREEN, False, _APPS_CHOICE)
            self._ask_host("set_fullscreen", output) if on else self._ask_host("unset_fullscreen")

    def _room_under_a_title_bar(self) -> Size:
        width, height = self._proxy.screen
        return width, max(1, height - BAR_HEIGHT) if wants_decoration(self._window) else height

    def _ask_host(self, request: str, *arguments: object) -> None:
        self._on_host.request(request, *arguments)
        self._proxy.frames.expect_the_host()

    def _first_size(self) -> Size:
        proxy = self._proxy
        if proxy.scene.screen:
            return (proxy.size or proxy.screen) if proxy.scene.takes_as_main(self._window) else _APPS_CHOICE
        return proxy.size if proxy.size and not self._window.parent else _APPS_CHOICE

    def _grant(self, state: int, on: bool, size: Size) -> None:
        self.follow_app()
        if on:
            self._own_states[state] = size
        else:
            self._own_states.pop(state, None)
        self._window.is_maximized = bool(self._own_states)
        if self._own_states:
            self.size = self._own_states.get(FULLSCREEN) or self._own_states[MAXIMIZED]
        else:
            self.size = self._floating_size if self.floating else self._host_size
        self._tell_app()

    def _is_echo(self, size: Size) -> bool:
        """Whether the host only repeats a size that we have just replaced."""
        replaced_at = self._replaced.get(size)
        recent = replaced_at is not None and self._proxy.services.now() - replaced_at < _ECHO_SECONDS
        return recent and RESIZING not in self._host_states


@runtime_checkable
class _Sized(Protocol):
    sizing: Sizing


def sizing_of(window: Window) -> Sizing:
    assert isinstance(window.controls, _Sized)
    return window.controls.sizing
