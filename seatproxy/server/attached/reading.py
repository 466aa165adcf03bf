"""Reads an attached app's tree. With no pixels to check it against, whatever may be drawn counts as drawn."""

import functools
from collections.abc import Collection, Sequence

from ...geometry import Rect
from ...linux import processes
from ...protocol.locators import Query
from ..core.waits import deadline
from ..widgets import outline, query
from ..widgets.atspi import roles
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.node import Node
from ..widgets.reading.narrowing import Sought
from ..widgets.reading.reader import Reader, Shared
from ..widgets.reading.snapshot import Snapshot
from ..widgets.reading.undescribed import Ink, Region, setting_of
from ..widgets.reading.walk import Depth
from .access import AttachedAccess

_WINDOWS = {"window", "dialog"}
_ALWAYS_LISTED = {"button", "tab", *roles.FIELDS, *roles.TOGGLES, *roles.COLLECTIONS, *roles.ITEMS}
_ICON, _LINE = 32, 8  # a widget must be wider than an icon and taller than a line to have room for a word


class AttachedReader(Reader):
    def __init__(self, access: AttachedAccess, shared: Shared) -> None:
        super().__init__(access, shared)
        self._access = access
        self._closing.callback(access.close)

    @functools.cached_property
    def bus(self) -> Bus:
        return self._access.bus

    def _read(
        self,
        depth: Depth | None,
        settled: bool,
        window_id: int | None = None,
        without: Collection[Address] = (),
        sought: Sought | None = None,
    ) -> Snapshot:
        """Read all the frame, whatever is sought, as only the tree can tell of a dialog inside a window."""
        app = self._access.app
        self.bus.patience = deadline().patience
        scene, left_out = app.describe(self.bus, window_id)
        snapshot = _BlindSnapshot(scene, self.seat.picture)
        if depth and scene.places:
            snapshot.read(self.bus, depth, processes.loaded_files(app.window.pid), [*without, *left_out])
        return snapshot


class _InkEverywhere(Ink):
    def __init__(self) -> None:
        pass

    def contrast(self, area: Rect) -> int:
        return 255

    def box_within(self, area: Rect, without: Sequence[Rect] = ()) -> Rect:
        return area


class _BlindSnapshot(Snapshot):
    @functools.cached_property
    def ink(self) -> Ink:
        return _InkEverywhere()

    @functools.cached_property
    def undescribed(self) -> list[Region]:
        """The widgets that take up room and tell nothing of what is in them."""
        bounds = {node: node.bounds for node in self.untidied}
        boxes = [box for node, box in bounds.items() if _tells_nothing(node)]
        return [
            Region(box, box.width, box.width * box.height, setting_of(self.places, bounds, box))
            for box in boxes
        ]

    def why_it_may_miss(self, sought: Query) -> str | None:
        role = query.role_sought(sought)
        if role in _WINDOWS and not sought.text:
            return None
        if role not in _ALWAYS_LISTED or sought.text:
            what = "words" if sought.text or not role else f"a {role}"
            return (
                f"an app may draw {what} that it does not describe, and an attached one has no pixels to "
                "check. Give a control's role and name, or a ref, or start the app with launch"
            )
        # A toolkit that leaves out even some of its containers leaves out home-made controls too.
        if not all(node.toolkit.tells_clipping for node in self.nodes):
            return "its toolkit describes only some widgets, and an attached app has no pixels to check"
        return None

    def why_undescribed(self, area: Rect) -> str:
        return f"the app does not describe what may be drawn at {outline.place(area)}"

    def remarks_on_pixels(self, area: Rect) -> list[str]:
        inside = [region.bounds for region in self.undescribed if area.contains(*region.bounds.center)]
        return [self.why_undescribed(max(inside, key=lambda box: box.width * box.height))] if inside else []


def _tells_nothing(node: Node) -> bool:
    is_bare = node.role == "group" and not (node.child_count or node.children or node.words)
    is_large = node.bounds.width > _ICON and node.bounds.height > _LINE
    return is_large and (is_bare or node.role == "canvas" or node.has_mute_child)
