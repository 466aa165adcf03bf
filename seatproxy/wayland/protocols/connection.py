"""One connection of the app, and the state that all its connections share."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar
from weakref import WeakSet

from seatproxy.geometry import Rect

from ..input.agent import Agent
from ..input.file_drop import FileDrop, WaylandFileDrop
from ..input.person import Person
from ..input.seat import Seat
from ..input.services import Services
from ..scene.surface import Surface
from ..scene.windows import Scene
from ..wire.errors import INVALID_OBJECT, ProtocolError
from ..wire.fd import Fd
from ..wire.link import Link, Resource
from .frames import FramePacer

Size = tuple[int, int]
_SMALLEST_SCREEN = (1920, 1080)


class Proxy:
    def __init__(
        self, services: Services, size: Size | None = None, headless: bool = False, screen: Size | None = None
    ) -> None:
        self.services = services
        self.size = size  # for a new window, where the compositor leaves the choice to the app
        self.headless = headless  # the host is ours, and nobody looks at it
        width, height = screen or map(max, _SMALLEST_SCREEN, size or _SMALLEST_SCREEN)
        self.screen = width, height  # of that host
        self.scene = Scene(Rect(0, 0, *screen) if screen else None)
        self.seat = Seat(self.scene, services)
        self.agent = Agent(self.seat)
        self.person = Person(self.seat, headless)
        self.frames = FramePacer(services, headless)
        self.pools: WeakSet[Fd] = WeakSet()


class Object(Resource):
    """A protocol object with access to the proxy and the seat.

    A subclass that names interfaces is used for every object of them that a message creates.
    """

    link: Connection

    def __init_subclass__(cls, interfaces: str = "") -> None:
        cls.classes.update(dict.fromkeys(interfaces.split(), cls))

    def __init__(self, link: Link, interface_name: str, version: int) -> None:
        super().__init__(link, interface_name, version)
        self.proxy = self.link.proxy
        self.seat = self.proxy.seat
        self.created()

    def created(self) -> None:
        """Set up a subclass's state."""


class Connection(Link):
    transport = "wayland"
    scales_itself = False
    """Its windows know nothing of the output's scale, and may have chosen a factor of their own."""
    keeps_its_own_time = False
    """It stands between us and the app, and passes on events and drawing by timers that we cannot see."""
    needs_wheel_baseline = False
    """Its first wheel event after a move only sets the value from which the next is measured."""
    tells_repeats_by_time = False
    """The app may take a release and a press that have one time for the repeat of a held key."""
    drags_unseen = False
    """Its apps carry out drag-and-drop among themselves, so the seat cannot tell it from any other drag."""
    hidden_globals: ClassVar[frozenset[str]] = frozenset()
    """Globals that other clients see, but this one does not."""
    extra_globals: ClassVar[dict[str, int]] = {}
    """Globals that are served to this client only, with their versions."""

    def __init__(self, proxy: Proxy, on_failure: Callable[[], None]) -> None:
        self.proxy = proxy
        self._on_failure = on_failure
        self.pid = 0
        self.failure: str | None = None  # set once the client has been sent a fatal error
        self.advertised: dict[int, tuple[str, int]] = {}
        self.hidden: dict[int, tuple[str, int]] = {}
        self.host_globals: dict[str, tuple[int, int]] = {}  # the name and version of the first of each
        self.own: dict[str, Resource] = {}  # the proxy's objects on the host, by interface
        self.host_is_hyprland = False
        self.host_enter_serial = 0
        self._pings: dict[int, Callable[[], None]] = {}
        self._last_ping = 0
        super().__init__()

    def check_bind(self, name: int, interface_name: str, version: int) -> None:
        advertised, newest = self.advertised.get(name, (None, 0))
        if advertised != interface_name or not 1 <= version <= newest:
            raise ProtocolError(
                f"there is no global {name}, {interface_name!r:.80} v{version}", INVALID_OBJECT
            )

    def fail(self, error: ProtocolError) -> None:
        if not self.failure:
            self.failure = str(error)
            self.display.emit("error", self.display, error.code, f"seatproxy: {error}"[:900])
            self._on_failure()

    def bind_on_host(self, registry: Resource, kind: type[Resource], interface_name: str) -> Resource | None:
        """Bind a global for the proxy's own use, if the host has it."""
        if interface_name in self.host_globals and interface_name not in self.own:
            name, version = self.host_globals[interface_name]
            self.own[interface_name] = kind(self, interface_name, version)
            registry.request("bind", name, interface_name, version, self.own[interface_name])
        return self.own.get(interface_name)

    def bind_own(self, registry: Resource) -> None:
        """Called once the host has listed its globals."""

    def bound(self, served: Resource) -> None:
        """Called when the client has bound one of the extra globals."""

    @property
    def owes_an_answer(self) -> bool:
        return bool(self._pings)

    def ping(self, done: Callable[[], None]) -> None:
        # Twice, because Qt answers before it handles the events that came with the ping.
        services = self.proxy.seat.services
        self.ping_once(lambda: services.after_it_has_run(self.pid, lambda: self.ping_once(done)))

    def hold_files_over(self, surface: Surface, point: tuple[float, float], uri_list: bytes) -> FileDrop:
        return WaylandFileDrop(self.proxy.seat, surface, point, uri_list)

    def when_stamped(self, done: Callable[[], None]) -> None:
        """Call `done` once the input sent so far has the time that the app will see on it."""
        done()

    def ping_once(self, done: Callable[[], None]) -> None:
        shells = self.each("xdg_wm_base")
        if not shells:
            return done()
        self._last_ping = self._last_ping % 0xFFFFFFFF + 1
        self._pings[self._last_ping] = done
        # A second library in the process may bind its own and never dispatch it. Any answer will do.
        for shell in shells:
            shell.emit("ping", self._last_ping)

    def answer_pings(self, up_to: float) -> None:
        for serial in [serial for serial in self._pings if serial <= up_to]:
            self._pings.pop(serial)()

    def close(self) -> None:
        super().close()
        self.own.clear()
        self.answer_pings(float("inf"))
