"""The focus model: whose turn it is, and what follows from a change of turn.

The agent takes the turn with all that it does. The person takes it by pressing something. Moving
the pointer, or the compositor moving its focus, is not enough: those happen without the person
meaning anything by them.
"""

from collections.abc import Callable

from ..scene.windows import Scene
from ..wire.link import Link
from .drag import Drag
from .hands import Hand, KeymapFile, Stamps
from .keyboard import Keyboard
from .keymap import Keymap
from .observer import InputObserver
from .pointer import Pointer
from .selection import CLIPBOARD, PRIMARY, Selection
from .services import Services


class Seat:
    def __init__(self, scene: Scene, services: Services) -> None:
        self.scene = scene
        self.services = services
        self.stamps = Stamps(services)
        keymap = self.file_of(Keymap())
        self.agent, self.person = Hand(keymap), Hand(keymap)
        self.turn = self.agent
        self.agent_is_acting = False
        self.keyboard = Keyboard(self.stamps, self.agent, self._announce_selections)
        self.pointer = Pointer(self.stamps, self.agent)
        self.clipboard = Selection(CLIPBOARD, services, self.agent, self.focused_link)
        self.primary = Selection(PRIMARY, services, self.agent, self.focused_link)
        self.selections = (self.clipboard, self.primary)
        self.drag: Drag | None = None
        self.observer = InputObserver()
        self._handovers = 0  # times that the person lost the turn, which the app has yet to read
        self._after_handover: list[Callable[[], None]] = []
        scene.on_active_change = lambda: self.keyboard.focus(scene.active)

    def file_of(self, keymap: Keymap) -> KeymapFile:
        return KeymapFile(self.services.memory_file(keymap.text), len(keymap.text))

    def focused_link(self) -> Link | None:
        return self.keyboard.window.surface.resource.link if self.keyboard.window else None

    def give_turn(self, hand: Hand, pastes_primary: bool = False) -> None:
        if self.turn is self.person and hand is self.agent:
            self._begin_handover()
        self.turn = hand
        self.keyboard.show(hand)
        for selection in self.selections:
            selection.show(hand)
        self.clipboard.withhold_from(hand)
        # Losing the primary selection makes an app deselect its text, so that waits for a paste.
        if pastes_primary:
            self.primary.withhold_from(hand)

    @property
    def person_may_be_acting(self) -> bool:
        """Whether it is their turn, or the app may still be answering what they did in it."""
        return self.turn is self.person or bool(self._handovers or self.person.buttons)

    def cause_of(self, serial: int) -> tuple[Hand, int | None]:
        """Whose request it is that names this serial, and the host's own serial if it is the person's.

        A toolkit names the last press that it saw, however old, when it acts for another reason, such as a
        timer or an accessibility call. So the person's serials count only while they may be acting.
        """
        return self.stamps.cause(serial, self.turn) if self.person_may_be_acting else (self.agent, None)

    def after_handover(self, done: Callable[[], None]) -> None:
        """Call `done` once the app has handled all that the person did before they lost the turn."""
        if self._handovers:
            self._after_handover.append(done)
        else:
            done()

    def cancel_drag(self) -> None:
        if drag := self.drag:
            self.drag = None
            drag.cancel()

    def forget_unmapped(self) -> None:
        if self.keyboard.window and not self.keyboard.window.mapped:
            self.keyboard.focus(self.scene.active)
        if self.pointer.surface and not self.pointer.surface.current.buffer:
            self.pointer.let_go()
            self.pointer.move(self.pointer.hand, None)

    def _begin_handover(self) -> None:
        def end() -> None:
            self._handovers -= 1
            while self._after_handover and not self._handovers:
                self._after_handover.pop()()

        if link := self.focused_link():
            self._handovers += 1
            link.ping(end)

    def _announce_selections(self, link: Link) -> None:
        for selection in self.selections:
            selection.announce_to(link)
