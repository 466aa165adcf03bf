"""Turns the seat's input into the recorder's events.

The person's input is only queued as it passes. It is worked out once the relay has sent it on, and before the
relay reads the app's answer, so the frame is still the one that they saw.
"""

import functools
import os
import re
import traceback
from collections.abc import Callable

from ... import actions
from ...actions import Action, ButtonName, Point
from ...wayland.input.hands import KeymapFile, Modifiers
from ...wayland.input.keynames import check_text, parse_chord, parse_modifiers
from ...wayland.input.observer import InputObserver
from ...wayland.input.pointer import BUTTONS, VERTICAL
from ...wayland.protocols.text_input import text_inputs
from ...wayland.scene.layout import Layout
from ...wayland.scene.surface import Surface
from ...wayland.scene.windows import Popup, Window, shell_at, window_of
from ..session import Session
from . import events, keys
from .events import Event, Spot, Stroke
from .snapshots import Snapshots

_UNITS_PER_NOTCH = 15  # what libinput takes a wheel's notch for
_BUTTON_NAMES: dict[int, ButtonName] = {code: name for name, code in BUTTONS.items()}  # type: ignore[misc]
_PASTES = ("ctrl+v", "ctrl+shift+v", "shift+Insert")
_LINE_KEYS = {"\n": Stroke(key="Enter"), "\t": Stroke(key="Tab")}
_LEFT_ALT = 56


class InputListener(InputObserver):
    def __init__(self, session: Session, snapshots: Snapshots, on_event: Callable[[Event], None]) -> None:
        self._session, self._seat, self._scene = session, session.seat, session.scene
        self._snapshots = snapshots
        self._on_event = on_event
        self._last_event: Event | None = None
        self._typing_in: object = None
        self._now = session.services.now
        self._queued: list[Callable[[], None]] = []
        self._locate_pointer: Callable[[], Spot | None] = lambda: None
        self._is_held = self._wheel_counted = False
        self._last_key: tuple[int, float] | None = None  # that is still down, and since when
        self._menus = self._open_menus()
        self._layout_of = functools.lru_cache(1)(_compile)
        self._layout_of(self._seat.person.keymap)

    def attach(self) -> None:
        self._usual_observer, self._seat.observer = self._seat.observer, self
        self._session.after_traffic.append(self.catch_up)

    def detach(self) -> None:
        self._seat.observer = self._usual_observer
        if self._last_event:
            self._usual_observer.bypassed()  # it has missed this input
        self._session.after_traffic.remove(self.catch_up)

    def catch_up(self) -> None:
        """Turn the queued input into events."""
        if (menus := self._open_menus()) != self._menus:
            if menus and menus[-1] not in self._menus:
                self._queued.insert(0, self._menu_opened)
            self._menus = menus
        while self._queued:
            try:
                self._queued.pop(0)()
            except Exception as error:  # which must not end the relay, and the person's app with it
                traceback.print_exc()
                self._warn(f"A fault in seatproxy lost some input: {type(error).__name__}.")

    def pointed(self, surface: Surface, x: float, y: float) -> None:
        self._queued.append(lambda: self._point(surface, x, y))

    def button(self, button: int, pressed: bool) -> None:
        held = "+".join(keys.held_in(self._seat.person.modifiers))
        self._queued.append(lambda: self._button(_BUTTON_NAMES.get(button), pressed, held))

    def turned_wheel(self, axis: int, notches: float) -> None:
        self._wheel_counted, held = True, "+".join(keys.held_in(self._seat.person.modifiers))
        turn = (0.0, notches) if axis == VERTICAL else (notches, 0.0)
        self._queued.append(lambda: self._wheel(*turn, held))

    def scrolled(self, axis: int, distance: float) -> None:
        if distance and not self._wheel_counted:
            self.turned_wheel(axis, distance / _UNITS_PER_NOTCH)
        self._wheel_counted = False

    def key(self, key: int, pressed: bool) -> None:
        hand, window = self._seat.person, self._seat.keyboard.window
        if pressed:
            self._queued.append(functools.partial(self._key_down, key, hand.keymap, hand.modifiers, window))
        else:
            self._queued.append(lambda: self._key_up(key, window))

    def composed(self, text: str) -> None:
        window = self._seat.keyboard.window
        self._queued.append(lambda: self._text(text, False, window))

    def dropped(self) -> None:
        self._queued.append(self._drop)

    def read_the_desktops_clipboard(self) -> None:
        self._queued.append(lambda: self._emit(events.ClipboardRead(self._now())))

    def took_hold_of_window(self) -> None:
        self._queued.append(self._window_took_press)

    def closed(self, window: Window) -> None:
        if spot := self._spot_of(window):  # now, since it is about to go
            self._queued.append(lambda: self._emit(events.Close(self._now(), spot)))

    def agent_begins(self, action: Action) -> None:
        self._queued.append(lambda: self._act(action))
        self.catch_up()

    def bypassed(self) -> None:
        self._warn("A locator's call is left out: it went through the toolkit. Give it delivery='seat'.")

    def agent_ends(self) -> None:
        self._emit(events.Delivered(self._now()))

    def _act(self, action: Action) -> None:
        agent, path = self._session.proxy.agent, actions.points(action)
        held = [*agent.held, *parse_modifiers(getattr(action, "modifiers", ""))]
        modifiers = "+".join(keys.modifiers_among(held))
        if start := path[0] if path else agent.position if actions.uses_pointer(action) else None:
            self._aim(start)
        match action:
            case actions.Button():
                self._button(action.button, action.state == "down", modifiers)
            case actions.Click() | actions.Drag() | actions.DragAlong():
                for _ in range(getattr(action, "count", 1)):
                    self._button(action.button, True, modifiers)
                    for point in path[1:]:
                        self._aim(point)
                    self._button(action.button, False, modifiers)
            case actions.Scroll():
                self._wheel(action.dx, action.dy, modifiers)
            case actions.Key(state="press" | "down"):
                *others, last = parse_chord(action.key)
                names = keys.modifiers_among([*held, *others])
                self._stroke(
                    keys.stroke_of(keys.shifted(last) if "shift" in names else last, names),
                    self._scene.active,
                )
            case actions.Text():
                self._text(check_text(action.text), action.secret, self._scene.active)
            case actions.DropFiles():
                self._drop()

    def _aim(self, point: Point) -> None:
        def locate() -> Spot | None:
            layout = self._snapshots.layout(self._scene.active) if self._scene.active else None
            layer = layout.layer_at(*point) if layout else None
            return self._spot(layout, layer.surface, point) if layout and layer else None

        self._move(point, locate)

    def _point(self, surface: Surface, x: float, y: float) -> None:
        def in_frame() -> tuple[Layout, Point] | None:
            window = window_of(surface)
            layout = self._snapshots.layout(window) if window and window.mapped else None
            if not (layout and (layer := layout.layer_of(surface))):
                return None
            return layout, (layer.rect.x + x * layout.scale, layer.rect.y + y * layout.scale)

        def locate() -> Spot | None:
            return self._spot(found[0], surface, found[1]) if (found := in_frame()) else None

        self._move(found[1] if self._is_held and (found := in_frame()) else None, locate)

    def _move(self, point: Point | None, locate: Callable[[], Spot | None]) -> None:
        self._locate_pointer = locate
        if self._is_held and point:
            self._emit(events.Motion(self._now(), point))

    def _spot(self, layout: Layout, surface: Surface, point: Point) -> Spot | None:
        """Return the spot at a point, or None if that is outside the frame.

        An open menu wins over `surface`, since a held button keeps the pointer's events on one surface.
        """
        snapshot = self._snapshots.snapshot(layout)
        if menus := [pane for pane in snapshot.menus if pane.bounds.contains(*point)]:
            return Spot(snapshot, menus[-1], point)
        shell = shell_at(surface, *point)
        if shell in layout.places and layout.bounds.contains(*point):
            return Spot(snapshot, self._snapshots.pane(layout, shell), point)
        return None

    def _spot_of(self, window: Window | None) -> Spot | None:
        if not (window and window.mapped):
            return None
        layout = self._snapshots.layout(window)
        return Spot(self._snapshots.snapshot(layout), self._snapshots.pane(layout, window))

    def _activate(self, spot: Spot) -> None:
        """Make the spot's window the active one, since only that frame's widgets can be read."""
        active = self._scene.active
        if active and self._scene.lineage(active)[-1].id != spot.snapshot.panes[0].window:
            self._scene.activate(next(each for each in self._scene.windows if each.id == spot.pane.window))

    def _button(self, button: ButtonName | None, pressed: bool, modifiers: str) -> None:
        spot, was_held, self._is_held, self._last_key = self._locate_pointer(), self._is_held, pressed, None
        if pressed and not button:
            self._warn("A click of an unknown mouse button is left out.")
        elif pressed and not spot:
            self._warn("A press on the edge of a window, or outside it, is left out.")
        elif pressed and button and spot:
            self._emit(events.Press(self._now(), spot, button, modifiers))
            self._activate(spot)
        elif was_held:
            self._emit(events.Release(self._now(), spot))

    def _drop(self) -> None:
        if self._is_held:
            return self._button("left", False, "")
        self._warn("A drop from outside the app is left out. See drop_files.")

    def _window_took_press(self) -> None:
        self._is_held = False
        self._emit(events.WindowTaken(self._now()))

    def _wheel(self, dx: float, dy: float, modifiers: str) -> None:
        if spot := self._locate_pointer():
            self._emit(events.Wheel(self._now(), spot, dx, dy, modifiers))
            self._activate(spot)

    def _key_down(self, key: int, keymap: KeymapFile, modifiers: Modifiers, window: Window | None) -> None:
        stroke = self._layout_of(keymap).stroke(key, modifiers)
        is_lone_alt = key == _LEFT_ALT and not keys.held_in(modifiers)
        self._last_key = (key, self._now()) if stroke or is_lone_alt else None
        if stroke and stroke.key in _PASTES:
            copied = self._seat.clipboard.owned
            stroke = stroke._replace(pastes_from_outside=not (copied and copied.hand is self._seat.person))
        self._stroke(stroke, window)

    def _key_up(self, key: int, window: Window | None) -> None:
        if not self._last_key or self._last_key[0] != key:
            return
        (rate, delay), seconds = self._seat.person.repeat, self._now() - self._last_key[1]
        self._last_key = None
        if key == _LEFT_ALT:  # which shows or enters a menu bar
            self._stroke(Stroke(key="alt"), window)
        elif rate and seconds > delay / 1000 and self._layout_of(self._seat.person.keymap).repeats(key):
            self._emit(events.KeyRepeat(self._now(), 1 + int((seconds - delay / 1000) * rate)))

    def _text(self, text: str, secret: bool, window: Window | None) -> None:
        for part in filter(None, re.split("([\t\n])", text)):
            self._stroke(_LINE_KEYS.get(part) or Stroke(part, is_secret=secret), window)

    def _stroke(self, stroke: Stroke | None, window: Window | None) -> None:
        if not (stroke and window):
            return
        # Only the first key of a text needs the frame, which would be copied anew for each.
        last, situation = self._last_event, (window, self._open_menus())
        if (
            isinstance(last, events.KeyPress)
            and last.stroke.edits
            and stroke.edits
            and situation == self._typing_in
        ):
            spot: Spot | None = last.spot
        else:
            spot, self._typing_in = self._spot_of(window), situation
        fields = text_inputs(window.surface.resource.link)
        if any(field.enabled and field.takes_a_secret for field in fields):
            stroke = stroke._replace(is_secret=True)
        if spot:
            self._emit(events.KeyPress(self._now(), spot, stroke))
            self._activate(spot)

    def _warn(self, what: str) -> None:
        self._emit(events.Unrecordable(self._now(), what))

    def _emit(self, event: Event) -> None:
        self._last_event = event
        self._on_event(event)

    def _open_menus(self) -> list[Popup]:
        return [popup for popup in self._scene.popups if popup.takes_input]

    def _menu_opened(self) -> None:
        if spot := self._locate_pointer():
            self._emit(events.MenuOpened(self._now(), spot))


def _compile(keymap: KeymapFile) -> keys.Layout:
    return keys.Layout(os.pread(keymap.fd.number, keymap.size, 0))
