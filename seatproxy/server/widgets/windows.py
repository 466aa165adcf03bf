"""Searches one window, which need not be in the frame."""

from msgspec import structs

from ...errors import Error, NoWindow
from ...protocol.locators import InWindow, Steps, split_window
from ...protocol.windows import ActivateWindow, Describe
from . import absence
from .atspi.node import Node
from .matching import Matches, Target
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Search


def search_for(reader: Reader, steps: Steps, *, acts: bool = False) -> Search:
    """Return the search for a locator. One that `acts` makes the locator's window the active one."""
    window, _ = split_window(steps)
    return _WindowSearch(reader, steps, window, acts) if window else Search(reader, steps)


class _WindowSearch(Search):
    def __init__(self, reader: Reader, steps: Steps, window: InWindow, acts: bool) -> None:
        super().__init__(reader, steps)
        self._window, self._acts = window, acts

    def look(self, *, complete: bool = False, waiting: bool = False) -> Matches:
        # A waiting action has let go of the input, so another call may be using another window.
        if self._acts and not waiting and not self.reader.seat.has_acted:
            self._activate()
        return super().look(complete=complete, waiting=waiting)

    def match(self, snapshot: Snapshot) -> Matches:
        return super().match(self._with_window(snapshot, self._depth))

    def whole(self, node: Node) -> tuple[Snapshot, Node] | None:
        if found := super().whole(node):
            return found
        snapshot = self._with_window(self.reader.look(Depth.CONTROLS), Depth.WHOLE)
        return next(((snapshot, each) for each in snapshot.nodes if each.key == node.key), None)

    def one(self, matches: Matches) -> Target | None:
        if all(each.id != self._window.id for each in matches.snapshot.scene.windows):
            raise NoWindow(f"{self._window} has been closed. Look at app.windows for the ones that are open.")
        return super().one(matches)

    def why_there_may_be_more(self, matches: Matches) -> str | None:
        """The app's other windows do not count."""
        return absence.why_there_may_be_more(self.reader, matches)

    def _activate(self) -> None:
        """Make the window the active one, unless it is that already or shows behind its modal dialog."""
        seat, window_id = self.reader.seat, self._window.id
        scene = seat.call(Describe())
        is_blocked = any(place.window_id == window_id and place.is_blocked for place in scene.places)
        if not is_blocked and any(each.id == window_id and not each.active for each in scene.windows):
            seat.call(ActivateWindow(window_id))

    def _with_window(self, framed: Snapshot, depth: Depth | None) -> Snapshot:
        """Return a snapshot that has the window: the frame's, or a new one. A closed one's is empty."""
        if self._is_in(framed):
            return framed
        looks = {each.id: (each.title, each.size) for each in framed.scene.windows if not each.active}
        if own := looks.pop(self._window.id, None):
            if depth and own in looks.values():
                raise Error(
                    f"Another window has the title and size of {self._window}, so it cannot be told which "
                    "widgets are whose. Activate the window first."
                )
            for _, other in self.reader.other_windows(framed, depth):
                if self._is_in(other):
                    return other
        return Snapshot(structs.replace(framed.scene, places=[], floats=[]), framed.take_picture)

    def _is_in(self, snapshot: Snapshot) -> bool:
        return any(place.window_id == self._window.id for place in snapshot.scene.places)
