"""Java's Swing and AWT, as the ATK wrapper describes them.

It adds a widget's place in its container to the corner of its accessible parent. For a window there
is none, and for a menu and its items that parent is whatever opened them. But its hit test is right.
"""

import array
import bisect
import itertools
import os
from collections.abc import Iterable, Sequence

from ...actions import Action, Key
from ...geometry import Rect
from ...protocol.windows import WindowInfo
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.grid import Grid
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from .base import FindInk, Stacking, Toolkit
from .file_dialog import Controls, FileDialog, fields, in_quotes

_ITEM_OF = {"table": "cell", "list": "listitem", "tree": "treeitem", "treeitem": "treeitem"}
_REACH = 1200  # how far a menu may be from where it is said to be
_AT_ONCE = 64
_INTERNAL_FRAME = 28  # its AT-SPI role


class Swing(Toolkit):
    name = "J2SE-access-bridge"
    library = b"/libawt_xawt.so"
    rank = 2

    times_clicks = True

    origin = methods.SCREEN
    draws_cells = True
    remakes_cells = True
    tells_passwords = True
    tells_clipping = True
    has_sideways_wheel = False
    press_seconds = 0.07

    @property
    def describes_windows_late(self) -> bool:
        return b"/libatk-wrapper" in self.signs.libraries

    def as_keys(self, text: str) -> str:
        """Return the text with surrogate pairs for its wide characters, as AWT cuts a keysym to 16 bits."""
        return "".join(map(chr, array.array("H", text.encode("utf-16"))[1:]))

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Keep the rows of a list or a tree that are scrolled away, which it calls invisible."""
        for node in nodes:
            holder = node.parent
            is_open_row = holder and holder.role == "treeitem" and holder.has(State.EXPANDED)
            if node.states and holder and (is_open_row or holder.role in ("list", "tree")):
                node.set(State.VISIBLE)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        displaced: dict[Node, list[Node]] = {}
        for node in nodes:
            if node.number == roles.FILE_CHOOSER:  # which has no name, and so is not listed
                node.window.number = roles.FILE_CHOOSER
            if node.role == "menu":  # it calls an open one checked, and the last that was open selected
                node.set(State.SELECTED, node.has(State.CHECKED))
                node.set(State.CHECKED, False)
            if not (parent := node.parent):
                pane = methods.address_in(bus.ask(node.address, methods.child_at(0)))
                if pane and (extents := bus.ask(pane, methods.extents(methods.SCREEN))):
                    node.extents = Rect(*extents)
            elif parent.role in _ITEM_OF and node.role in ("text", "checkbox"):  # the role of what draws it
                node.role = _ITEM_OF[parent.role]
            elif _is_header(node, parent):
                node.role, node.extents = "columnheader", node.extents._replace(height=parent.extents.height)
            elif not node.extents.empty and (node.number == roles.POPUP_MENU or parent.role == "menu"):
                displaced.setdefault(parent, []).append(node)
        for family in displaced.values():
            dx, dy = _displacement(bus, max(family, key=lambda node: node.extents.height))
            for node in family:
                node.extents = node.extents.moved(dx, dy)

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Place a menu's parts in the popup that they lie in, if any. They are measured on the screen."""
        if "menu" not in (node.role, parent.role):
            return super().place(pairing, node, parent)
        under = [place for place in pairing.scene.places if place.in_frame.contains(*node.whole.center)]
        if under and under[-1].is_popup and parent.role != "menubar":
            node.projection = node.projection._replace(place=under[-1])
            node.clip, node.scrolls = under[-1].in_frame, False

    def grid(self, bus: Bus, table: Node) -> Grid:
        return _SwingGrid(bus, table)

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        """Move each open menu under what opened it. The layer that holds it lists its items too."""
        known = {node.address: node for node in nodes}
        openers = [n for n in nodes if n.has(State.SELECTED if n.number == roles.MENU else State.EXPANDED)]
        openers = [node for node in openers if node.role in ("menu", "combobox") and not node.children]
        for opener, listed in asking.each(bus, openers, methods.CHILDREN):
            for node in (known[address] for address in listed or [] if address in known):
                if holder := node.parent:
                    holder.children.remove(node)
                node.parent = opener
                opener.children.append(node)
        for holder in nodes:
            if holder.number == roles.POPUP_MENU and holder.child_count and not holder.children:
                holder.role = "group"

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        """Let a spinner's entry stand for the spinner, as that is what takes text and has the focus."""
        if node.role == "spinbutton" and len(children) == 1:
            node.address, node.states, node.value = children[0].address, children[0].states, children[0].value
            node.told_extents = children[0].told_extents
            return []
        return children

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """A menu that is drawn in the window lies over all else. Of internal frames, the first is on top."""
        if _is_in_menu(node) or not rivals:
            return Stacking.ON_TOP
        if any(map(_is_in_menu, rivals)):
            return Stacking.COVERED
        return Stacking.ON_TOP if _is_in_a_frame_above(node, rivals) else Stacking.UNKNOWN

    def is_overlay(self, node: Node) -> bool:
        """An open menu is drawn in its window if it fits there, and then the seat knows nothing of it."""
        is_open = node.number == roles.POPUP_MENU or node.has(State.SELECTED)
        return (node.role == "menu" and is_open) or super().is_overlay(node)

    def opening_editor(self, cell: Node) -> list[Action] | None:
        return [Key("F2")]

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return _SwingFileDialog(window, root)


class _SwingGrid(Grid):
    def headers(self, rows: Iterable[int], columns: Iterable[int]) -> list[Node]:
        """Return no headers, as Swing lists them elsewhere in the tree."""
        return []


def _is_in_menu(node: Node) -> bool:
    return any(each.role == "menu" for each in list(node.lineage())[1:])


def _is_in_a_frame_above(node: Node, rivals: list[Node]) -> bool:
    """Return whether the widget is in an internal frame, and each rival is listed after that frame."""
    if not (frame := next((each for each in node.lineage() if each.number == _INTERNAL_FRAME), None)):
        return False
    order = list(node.window.descendants())
    later = set(order[order.index(frame) + 1 :]) - set(frame.descendants()) if frame in order else set()
    return later.issuperset(rivals)


def _is_header(node: Node, parent: Node) -> bool:
    """Return whether it is a table's header: a label of no height, in a viewport of its own."""
    is_scrolled = bool(parent.parent and parent.parent.number == roles.VIEWPORT)
    return is_scrolled and node.role == "text" and node.extents.width > 0 and not node.extents.height


def _displacement(bus: Bus, node: Node) -> tuple[int, int]:
    """Find by the hit test how far the widget is from where it is said to be."""
    left, top, width, height = node.extents
    across, down = (range(-(_REACH // step) * step, _REACH, step) for step in (width, height))
    steps = sorted(itertools.product(across, down), key=lambda step: abs(step[0]) + abs(step[1]))

    def holds(x: int, y: int) -> bool:
        return bool(bus.ask(node.address, methods.contains(left + x, top + y, methods.SCREEN)))

    for start in range(0, len(steps), _AT_ONCE):
        some = steps[start : start + _AT_ONCE]
        hits = bus.ask_all(
            [(node.address, methods.contains(left + x, top + y, methods.SCREEN)) for x, y in some]
        )
        if any(hits):
            break
    else:
        return 0, 0
    x, y = some[hits.index(True)]
    xs, ys = range(x - width + 1, x + 1), range(y - height + 1, y + 1)
    return (
        xs.start + bisect.bisect(xs, False, key=lambda each: holds(each, y)),
        ys.start + bisect.bisect(ys, False, key=lambda each: holds(x, each)),
    )


class _SwingFileDialog(FileDialog):
    """A JFileChooser. It checks nothing, and gives the app whatever its field holds."""

    def passes_on_missing_files(self) -> bool:
        return any(each.role == "button" and each.name == "Open" for each in self.widgets)

    def choose(self, controls: Controls, path: str) -> None:
        """One for a folder would take a file for Cancel. Its field starts with a folder's path."""
        is_for_a_folder = any(
            os.path.isdir(each.words) and each.name != "File Name:" for each in fields(self.widgets)
        )
        if is_for_a_folder and os.path.isfile(path):
            raise self.takes_no(path)
        super().choose(controls, path)

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        if not any(
            each.has(State.MULTISELECTABLE) for each in self.widgets if each.role in roles.COLLECTIONS
        ):
            raise self.takes_one(paths)
        self.choose(controls, in_quotes(paths))
