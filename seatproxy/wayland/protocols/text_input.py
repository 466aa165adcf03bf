"""text-input-v3, served to the app: the agent's way to send emoji, and the person's input method."""

from __future__ import annotations

from typing import Any

from ..wire.link import Link, Resource
from .connection import Object
from .seat import from_the_person

_HIDDEN_TEXT, _PASSWORD, _PIN = 0x40, 8, 9  # a hint, and two purposes


class TextInput(Object, interfaces="zwp_text_input_v3"):
    limit = 64

    def created(self) -> None:
        self.enabled = False
        self.commits = 0
        self.on_host: _HostTextInput | None = None
        self._state: dict[str, tuple[Any, ...]] = {}  # the requests since the last enable

    @property
    def takes_a_secret(self) -> bool:
        hints, purpose = self._state.get("set_content_type", (0, 0))
        return bool(hints & _HIDDEN_TEXT) or purpose in (_PASSWORD, _PIN)

    def request_enable(self) -> None:
        self._state = {}
        self._relay("enable")

    def request_disable(self) -> None:
        self._state = {}
        self._relay("disable")

    def request_set_surrounding_text(self, *args: Any) -> None:
        self._relay("set_surrounding_text", *args)

    def request_set_text_change_cause(self, *args: Any) -> None:
        self._relay("set_text_change_cause", *args)

    def request_set_content_type(self, *args: Any) -> None:
        self._relay("set_content_type", *args)

    def request_set_cursor_rectangle(self, *args: Any) -> None:
        self._relay("set_cursor_rectangle", *args)

    def request_commit(self) -> None:
        self.commits += 1
        self.enabled = "enable" in self._state
        if self.on_host and self.on_host.entered:
            self.on_host.request("commit")

    def replay(self, on_host: Resource) -> None:
        """Send the host our state again. The app will not, as it kept our focus while the host's moved."""
        if self.enabled:
            for name, args in self._state.items():
                on_host.request(name, *args)
            on_host.request("commit")

    def destroyed(self) -> None:
        if self.on_host:
            self.on_host.request("destroy")

    def _relay(self, name: str, *args: Any) -> None:
        self._state[name] = args
        if self.on_host and self.on_host.entered:
            self.on_host.request(name, *args)


class _HostTextInput(Object):
    served: TextInput
    entered = False

    def event_enter(self, surface: Resource | None) -> None:
        self.entered = True
        self.served.replay(self)

    def event_leave(self, surface: Resource | None) -> None:
        self.entered = False
        if self.seat.turn is self.seat.person:
            self.served.emit("preedit_string", None, 0, 0)
            self.served.emit("done", self.served.commits)

    @from_the_person
    def event_preedit_string(self, text: str | None, start: int, end: int) -> None:
        if not self.proxy.person.means_to_type_here:
            return
        if text:
            self.proxy.person.take_turn()
        self.served.emit("preedit_string", text, start, end)

    @from_the_person
    def event_commit_string(self, text: str | None) -> None:
        if not self.proxy.person.means_to_type_here:
            return
        if text:
            self.proxy.person.take_turn()
            self.seat.observer.composed(text)
        self.served.emit("commit_string", text)

    @from_the_person
    def event_delete_surrounding_text(self, before: int, after: int) -> None:
        if self.proxy.person.means_to_type_here:
            self.served.emit("delete_surrounding_text", before, after)

    @from_the_person
    def event_done(self, serial: int) -> None:
        self.served.emit("done", self.served.commits)


class TextInputManager(Object, interfaces="zwp_text_input_manager_v3"):
    def request_get_text_input(self, text_input: TextInput, seat: Resource) -> None:
        if manager := self.link.own.get(self.interface.name):
            text_input.on_host = _HostTextInput(self.link, "zwp_text_input_v3", 1)
            text_input.on_host.served = text_input
            manager.request("get_text_input", text_input.on_host, seat)
        window = self.seat.keyboard.window
        if window and self.seat.focused_link() is self.link:
            text_input.emit("enter", window.surface.resource)


def text_inputs(link: Link | None) -> list[TextInput]:
    return [each for each in link.each("zwp_text_input_v3") if isinstance(each, TextInput)] if link else []
