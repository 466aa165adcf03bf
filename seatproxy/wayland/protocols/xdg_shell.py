"""xdg-shell: windows and popups.

The proxy decides which window looks activated, so it sends configures of its own among the
host's. All of them carry our serials, and only an acknowledgement of the host's goes back.
"""

from __future__ import annotations

import array
import copy
from typing import Any, NamedTuple

from seatproxy.geometry import Rect

from ..scene.placement import DIRECTIONS, Rules, screen_around
from ..scene.windows import Popup, Shell, Window
from ..wire.errors import ProtocolError
from ..wire.link import KEEP, Resource
from .compositor import WlSurface
from .connection import Object
from .sizing import ACTIVATED, Sizing

_MAX_UNACKNOWLEDGED = 4096
_LARGEST_MONITOR = 4096  # a side, in surface units


class _Configure(NamedTuple):
    host_serial: int | None
    position: tuple[int, int] | None


class WmBase(Object, interfaces="xdg_wm_base"):
    def request_get_xdg_surface(self, created: XdgSurface, surface: WlSurface) -> None:
        if surface.role or surface.surface.parent:
            raise ProtocolError(f"{surface} already has a role")
        surface.role, created.owner = created, surface

    def event_ping(self, serial: int) -> bool:
        self.link.ping(lambda: self.request("pong", serial))
        return KEEP

    def request_pong(self, serial: int) -> bool:
        self.link.answer_pings(serial)
        return KEEP


class XdgSurface(Object, interfaces="xdg_surface"):
    owner: WlSurface | None = None

    def created(self) -> None:
        self.shell: Shell | None = None
        self.offered_position: tuple[int, int] | None = None
        self._acknowledged_position: tuple[int, int] | None = None
        self._unacknowledged: dict[int, _Configure] = {}
        self._serial = 0

    @property
    def toplevel(self) -> Toplevel | None:
        controls = self.shell.controls if isinstance(self.shell, Window) else None
        return controls if isinstance(controls, Toplevel) else None

    @property
    def configured(self) -> bool:
        return bool(self._serial)

    def request_get_toplevel(self, toplevel: Toplevel) -> None:
        owner = self._require_no_role()
        toplevel.begin(self, owner)
        self.shell = owner.surface.shell = toplevel.window

    def request_get_popup(self, popup: XdgPopup, parent: XdgSurface | None, positioner: Positioner) -> None:
        owner = self._require_no_role()
        if not parent or not parent.shell:
            raise ProtocolError("a popup needs a window or popup as its parent")
        popup.base, popup.popup = self, Popup(owner.surface, parent.shell, popup.dismiss)
        popup.rules = copy.copy(positioner.rules)
        self.shell = owner.surface.shell = popup.popup

    def request_set_window_geometry(self, x: int, y: int, width: int, height: int) -> None:
        if self.owner:
            self.owner.surface.pending.geometry = Rect(x, y, width, height)

    def event_configure(self, host_serial: int) -> bool:
        if self.toplevel:
            self.toplevel.send_state()
        self.configure(host_serial)
        return KEEP

    def configure(self, host_serial: int | None) -> None:
        self._serial += 1
        self._unacknowledged[self._serial] = _Configure(host_serial, self.offered_position)
        self._unacknowledged.pop(self._serial - _MAX_UNACKNOWLEDGED, None)
        self.emit("configure", self._serial)

    def request_ack_configure(self, serial: int) -> bool:
        done = [self._unacknowledged.pop(sent) for sent in list(self._unacknowledged) if sent <= serial]
        if host_serials := [each.host_serial for each in done if each.host_serial is not None]:
            self.request("ack_configure", host_serials[-1])
        if done:
            self._acknowledged_position = done[-1].position
        return KEEP

    def after_commit(self) -> None:
        if self.toplevel:
            self.toplevel.sizing.drawn_for = not self._unacknowledged
        if isinstance(self.shell, Popup) and self._acknowledged_position:
            self.shell.position = self._acknowledged_position
        if self.shell and not self.configured:
            self.proxy.frames.opening(self, isinstance(self.shell, Popup))
        elif self.shell and self.shell.surface.current.buffer:
            self.proxy.frames.opened(self)
        is_new = self.toplevel and not self.toplevel.window.was_ever_mapped
        if self.shell:
            self.proxy.scene.update(self.shell)
        if self.toplevel:
            if is_new and self.toplevel.window.mapped:
                self.toplevel.sizing.fill_the_screen()
            self.toplevel.sizing.fit_to_screen()

    def end_role(self) -> None:
        self.proxy.frames.opened(self)
        if shell := self.shell:
            self.shell = shell.surface.shell = None
            self.proxy.scene.remove(shell)
            self.proxy.frames.expect_the_host()
            self.seat.forget_unmapped()

    def surface_destroyed(self) -> None:
        self.end_role()
        self.owner = None

    def destroyed(self) -> None:
        self.end_role()
        if self.owner:
            self.owner.role = self.owner.surface.pending.geometry = None

    def _require_no_role(self) -> WlSurface:
        if self.shell or not self.owner:
            raise ProtocolError(f"{self} cannot take a role")
        return self.owner


class Toplevel(Object, interfaces="xdg_toplevel"):
    limit = 256
    base: XdgSurface | None = None
    window: Window

    def created(self) -> None:
        self._activated = True  # as it will be once it is mapped, so its first frame is not redrawn

    def begin(self, base: XdgSurface, owner: WlSurface) -> None:
        self.base, self.window = base, Window(owner.surface, self)
        self.sizing = Sizing(self.link, self.window, self, self._reconfigure)
        self.window.pid = self.link.pid
        self.window.tells_if_modal = bool(self.link.each("xdg_wm_dialog_v1") or self.link.each("gtk_shell1"))
        if not owner.surface.version:
            self._adopt_early_dialogs(owner)

    def event_configure(self, width: int, height: int, states: bytes) -> bool:
        self.sizing.host_configured(width, height, states)
        return KEEP

    def send_state(self) -> None:
        states = self.sizing.states | ({ACTIVATED} if self._activated else set())
        self.emit("configure", *self.sizing.size, array.array("I", sorted(states)).tobytes())
        self.sizing.drawn_for = False

    def show_activated(self, activated: bool) -> None:
        if not self.window.mapped:
            self._activated = True
        elif activated != self._activated:
            self._activated = activated
            self.sizing.follow_app()
            self._reconfigure()

    def close(self) -> None:
        self.emit("close")

    def toggle_maximized(self) -> None:
        self.sizing.toggle_maximized()

    def event_close(self) -> None:
        self.proxy.person.take_turn()  # so that a question before closing takes their keys
        self.seat.observer.closed(self.window)

    def request_set_title(self, title: str) -> None:
        self.window.title = _as_text(title)
        self.proxy.scene.changed()

    def request_set_app_id(self, app_id: str) -> None:
        self.window.app_id = _as_text(app_id)

    def request_set_min_size(self, width: int, height: int) -> None:
        self.window.min_size = width, height

    def request_set_max_size(self, width: int, height: int) -> None:
        self.window.max_size = width, height

    def request_set_parent(self, parent: Toplevel | None) -> None:
        if parent and self.window in parent.window.ancestry():
            raise ProtocolError(f"{self} would be its own ancestor")
        self.window.parent = parent.window if parent else None
        self.proxy.scene.family_changed()

    def request_set_maximized(self) -> bool:
        self.sizing.maximize(True, by_app=True)
        return KEEP

    def request_unset_maximized(self) -> bool:
        self.sizing.maximize(False, by_app=True)
        return KEEP

    def request_set_fullscreen(self, output: Resource | None) -> bool:
        self.sizing.make_fullscreen(True, output)
        return KEEP

    def request_unset_fullscreen(self) -> bool:
        self.sizing.make_fullscreen(False)
        return KEEP

    def request_move(self, seat: Resource, serial: int) -> bool:
        self.seat.observer.took_hold_of_window()
        self.proxy.agent.drag_window(self.window)
        return self._forward_for_person("move", seat, serial)

    def request_resize(self, seat: Resource, serial: int, edges: int) -> bool:
        self.seat.observer.took_hold_of_window()
        return self._forward_for_person("resize", seat, serial, edges)

    def request_show_window_menu(self, seat: Resource, serial: int, x: int, y: int) -> bool:
        return self._forward_for_person("show_window_menu", seat, serial, x, y)

    def destroyed(self) -> None:
        if self.base:
            self.base.end_role()
            self.window.parent = None

    def _reconfigure(self) -> None:
        """Send the app its size and states, unless the first configure is still to come."""
        if self.base and self.base.configured:
            self.send_state()
            self.base.configure(None)

    def _adopt_early_dialogs(self, owner: WlSurface) -> None:
        """Make this window the parent of the dialogs that were shown before it.

        Qt names no parent for those, but it makes the parent's surface first. So the windows on younger
        surfaces are taken for its dialogs. If they cannot say whether they are modal they are taken to be,
        until that has been checked, since keys for a blocked window would vanish.
        """
        if self.link.each("gtk_shell1"):  # GTK makes surfaces early for other reasons
            return
        surfaces = self.link.each("wl_surface")
        for younger in surfaces[surfaces.index(owner) + 1 :]:
            dialog = younger.surface.shell if isinstance(younger, WlSurface) else None
            if not isinstance(dialog, Window) or dialog.parent or dialog.implied_parent:
                continue
            if dialog.decorated is not False:  # as a splash screen is
                dialog.implied_parent = self.window
                dialog.modal = dialog.modal or not dialog.tells_if_modal

    def _forward_for_person(self, name: str, seat: Resource, serial: int, *args: Any) -> bool:
        _, host_serial = self.seat.cause_of(serial)
        if host_serial is not None:
            self.request(name, seat, host_serial, *args)
        return KEEP


class XdgPopup(Object, interfaces="xdg_popup"):
    limit = 256
    base: XdgSurface | None = None
    popup: Popup
    rules: Rules

    def event_configure(self, x: int, y: int, width: int, height: int) -> bool:
        """Tell the app where its popup is: where the host put it, unless the agent could not use it there.

        The host does not know where a window lies on the seat's own screen. And some hosts do not shorten
        a long list: weston 10 leaves it as it is, and sway 1.7 adds what it should take away.
        """
        place, scene = Rect(x, y, width, height), self.proxy.scene
        most_width, most_height = (min(side, _LARGEST_MONITOR) for side in self.rules.size)
        if scene.screen or width > most_width or height > most_height:
            place = self.rules.place(screen_around(self.popup.parent, scene, self.proxy.screen))
        if self.base:
            self.base.offered_position = place.x, place.y
        self.emit("configure", *place)
        return KEEP

    def request_reposition(self, positioner: Positioner, token: int) -> None:
        self.rules = copy.copy(positioner.rules)

    def request_grab(self, seat: Resource, serial: int) -> bool:
        """Pass on only a grab of the person's. The host would refuse the agent's, or grab their seat."""
        self.popup.grabbing = True
        _, host_serial = self.seat.cause_of(serial)
        parent = self.popup.parent
        if host_serial is not None and (not isinstance(parent, Popup) or parent.grabbing_on_host):
            self.popup.grabbing_on_host = True
            self.request("grab", seat, host_serial)
        return KEEP

    def event_popup_done(self) -> None:
        self.proxy.frames.opened(self.base)
        self.popup.grabbing = False

    def dismiss(self) -> None:
        self.popup.grabbing = False
        self.emit("popup_done")

    def destroyed(self) -> None:
        if self.base:
            self.base.end_role()


class Positioner(Object, interfaces="xdg_positioner"):
    def created(self) -> None:
        self.rules = Rules()

    def request_set_size(self, width: int, height: int) -> None:
        self.rules.size = _coordinate(width), _coordinate(height)

    def request_set_anchor_rect(self, *rect: int) -> None:
        self.rules.anchor_rect = Rect(*map(_coordinate, rect))

    def request_set_anchor(self, anchor: int) -> None:
        self.rules.anchor = _direction(anchor)

    def request_set_gravity(self, gravity: int) -> None:
        self.rules.gravity = _direction(gravity)

    def request_set_offset(self, x: int, y: int) -> None:
        self.rules.offset = _coordinate(x), _coordinate(y)

    def request_set_constraint_adjustment(self, adjustments: int) -> None:
        self.rules.adjustments = adjustments

    def request_set_parent_configure(self, serial: int) -> bool:
        return KEEP  # the serial is ours, and the request only a hint


def _coordinate(value: int) -> int:
    """Limit a positioner's number, so that a sum of a few still fits in a message."""
    return max(-(2**27), min(value, 2**27))


def _direction(value: int) -> tuple[int, int]:
    if value >= len(DIRECTIONS):
        raise ProtocolError(f"there is no anchor or gravity {value}")
    return DIRECTIONS[value]


def _as_text(string: str) -> str:
    return string.encode(errors="surrogateescape").decode(errors="replace")
