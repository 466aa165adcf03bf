"""What a tree does not cover. That nothing in it matches proves nothing about those parts."""

from collections.abc import Iterable

from seatproxy.linux import accessibility, processes
from seatproxy.protocol.windows import Place, SceneInfo

from ...desktop import registry
from . import roles, texts, toolkits
from .calls import DAEMON, Address, Bus, Method
from .node import Node

_IN_A_DRAWN_TABLE = {*roles.ITEMS, *roles.HEADERS, "img", "text", "checkbox"}
_IN_A_TEXT = {"text", "heading", "link", "img", "table", "cell", "list", "listitem", "group"}
# These may take a while to turn to the bus. Other toolkits have done so before they show a window.
_SLOW_TO_WAKE = (b"/libatk-bridge-2.0", b"/libgtk-4", b"/libQt5Gui", b"/libQt6Gui", b"/libatk-wrapper")
UNDESCRIBED = (
    "the app does not describe this window over AT-SPI. "
    "Use locator(ocr=...), locator(image=...) or coordinates"
)


def cut(nodes: Iterable[Node], role: str | None = None, *, by_text: bool = False) -> list[Node]:
    """Those whose unread parts could hold a widget of that role, or of any. Most have a note that says why.

    With `by_text`, also those of whose text only the start was read.
    """
    return [
        node
        for node in nodes
        if (node.note and _could_hold(node, role)) or (by_text and len(node.words) >= texts.MOST_CHARACTERS)
    ]


def undescribed(scene: SceneInfo, nodes: Iterable[Node]) -> list[Place]:
    """The windows and popups in the frame that none of the nodes is in."""
    described = list({id(node.projection.place): node.projection.place for node in nodes}.values())
    return [place for place in scene.places if place not in described]


def never_described(bus: Bus, pid: int) -> str | None:
    """Why the windows of that process will have no tree, and the cure. None if they have one, or may yet."""
    instance = processes.flatpak_of(pid)  # which has its own libraries, and whose proxy is what the bus sees
    for bridge in () if instance else accessibility.BRIDGES:
        if bridge.sign in processes.loaded_files(pid) and bridge.missing():
            return (
                f"{bridge.toolkit} describes its widgets only with a bridge that is not installed. "
                f"{bridge.cure} and launch the app again"
            )
    askers = {*_interested(bus)}
    asked = bool({*processes.aliases(pid)} & askers)  # a bus in a sandbox has its own pids
    asked = asked or bool(instance and instance in map(processes.flatpak_of, filter(None, askers)))
    if not pid or asked or any(each in processes.loaded_files(pid) for each in _SLOW_TO_WAKE):
        return None
    return UNDESCRIBED


def _interested(bus: Bus) -> list[int]:
    names = bus.ask(Address(registry.NAME, registry.ROOT), Method(registry.NAME, registry.ASKERS)) or []
    return bus.ask_all(
        [(DAEMON, Method(DAEMON.owner, "GetConnectionUnixProcessID", "s", (n,))) for n in names]
    )


def _could_hold(node: Node, role: str | None) -> bool:
    if role is None:
        return True
    if node.role == "canvas" or (node.toolkit.draws_cells and node.role in roles.COLLECTIONS):
        return role in _IN_A_DRAWN_TABLE
    if node.toolkit is toolkits.OFFICE and node.role == "document":
        return role in _IN_A_TEXT
    return role != "window" and (role != "dialog" or node.toolkit.is_browser)
