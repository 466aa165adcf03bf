"""The interface by which a recorder is told what the person, and the agent, do in the app."""

from seatproxy.actions import Action

from ..scene.surface import Surface
from ..scene.windows import Window


class InputObserver:
    """Ignores all input. A subclass is called before the app has the input, so it should only note it."""

    def pointed(self, surface: Surface, x: float, y: float) -> None: ...

    def button(self, button: int, pressed: bool) -> None: ...

    def turned_wheel(self, axis: int, notches: float) -> None:
        """The wheel was turned. The same turn is then reported to `scrolled` too."""

    def scrolled(self, axis: int, distance: float) -> None: ...

    def key(self, key: int, pressed: bool) -> None: ...

    def composed(self, text: str) -> None:
        """An input method has entered text."""

    def dropped(self) -> None: ...

    def read_the_desktops_clipboard(self) -> None:
        """The app has read the desktop's clipboard or primary selection."""

    def took_hold_of_window(self) -> None:
        """The press that is under way has begun to move or resize the window."""

    def closed(self, window: Window) -> None:
        """The person has closed a window with the desktop's button or key."""

    def agent_begins(self, action: Action) -> None: ...

    def bypassed(self) -> None:
        """The agent has acted through the toolkit."""

    def agent_ends(self) -> None: ...
