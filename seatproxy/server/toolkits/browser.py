"""What Chromium and Firefox have in common: a page, whose text has a mark in place of each element in it."""

import functools
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...actions import Action, Key
from ...geometry import Rect
from ...protocol.windows import WindowInfo
from ..widgets.atspi import asking, methods, placing, roles
from ..widgets.atspi.asking import EMBEDDED
from ..widgets.atspi.bus import Address, Bus, Method
from ..widgets.atspi.grid import Grid
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from .base import Stacking, Toolkit
from .file_dialog import FileDialog
from .gtk_files import BrowsersFileDialog

_WORDED = {"group", "heading", "link", "list", "listitem", "text"}  # no field, which may hold a password
_DATE_EDITOR = 12
_MOST_LEVELS = 20
_MOST_HEADER_ROWS = 4


class Browser(Toolkit):
    rank = 4  # it may load GTK or Qt for its theme

    times_clicks = True
    dialog_closing_seconds = 0.65  # its file dialog is GTK 3's
    timer_seconds = 0.0  # the window's process has only the browser's own timers, and none of a page's

    origin = methods.SCREEN
    nests_text = True
    names_are_labels = True
    draws_toplevels_in_windows = True  # its bubbles and alerts
    tells_clipping = True  # by what it calls showing
    holds_children_in = False
    places_popups = False  # the options of a <select> are measured from the page
    sets_text = False  # Firefox offers to, says that it has, and does nothing
    alters_typed_lines = False
    lists_keep_selection = True

    hit_test_seconds = 0.0
    """How long after a first hit test at some point the answer for that point is right."""
    scroll_bar_width = 0
    """The width of the bar that appears over a list's items as the pointer comes, in logical pixels."""
    hit_test_finds_toggles = False
    """A hit test on the label of a check box gives the box, which may be hidden under that label."""

    @property
    def describes_windows_late(self) -> bool:
        return True

    def is_loading(self, nodes: list[Node]) -> bool:
        pages = [node for node in nodes if node.role == "document" and not node.extents.empty]
        if pages:
            return any(page.has(State.BUSY) for page in pages)
        return not any(node.role == "dialog" for node in nodes)  # under confirm(), the page is not described

    def is_enabled(self, node: Node) -> bool:
        """Count a read-only field as enabled too, as it can be clicked and copied from."""
        return node.has(State.SENSITIVE) or (node.role == "textbox" and node.has(State.READ_ONLY))

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """Ask each page for every kind of fact before its extents, as a browser gathers each on demand."""
        pages = [node for node in nodes if node.role == "document"]
        for method in (methods.ACTION_COUNT, methods.action_name(0), methods.LENGTH, methods.RELATIONS):
            asking.each(bus, pages, method._replace(is_required=False))

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        if node.role == "document":
            node.projection = _projection_of_page(node, parent)
        elif node.role in ("group", "alert") and node.showing and node.number != roles.FILLER:
            self._place_in_popup(pairing, node)
        elif node.role != "menu":
            super().place(pairing, node, parent)
        elif node.showing and not pairing.claim_popup(node):
            node.clip, node.scrolls = pairing.frame, False

    def _place_in_popup(self, pairing: Pairing, node: Node) -> None:
        """Place what fills a popup, such as a date picker. An empty toplevel may have claimed that popup."""
        for place in pairing.scene.places:
            is_there = place.is_popup and not place.in_frame.intersection(node.whole).empty
            if is_there and (projection := self.fit(node, place, pairing.scene.scale)):
                node.projection, node.clip, node.scrolls = projection, place.in_frame, False

    def clips(self, node: Node) -> bool:
        """Let only the page itself clip, as its containers need not hold their children in."""
        return node.role == "document"

    def grid(self, bus: Bus, table: Node) -> Grid:
        return _PageGrid(bus, table)

    def is_field(self, node: Node) -> bool:
        if node.role == "group" and node.name and node.editable:  # contenteditable
            return node.has(State.MULTI_LINE) and not (node.parent and node.parent.editable)
        return super().is_field(node)

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        found = asking.texts(bus, [node for node in fields if not node.is_password], limit)
        texts = _spelled_out(bus, [(node.address, text) for node, text in found], blocks=True)
        for (node, _), text in zip(found, texts, strict=True):
            node.value, node.is_text_cut = text[:limit], node.is_text_cut or len(text) > limit

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """Read each <select>'s choice from its hidden list, which alone knows it."""
        chosen = asking.follow(bus, boxes, methods.child_at(0), methods.FIRST_SELECTED)
        for box, name in zip(
            chosen, bus.ask_all([(each, methods.NAME) for each in chosen.values()]), strict=True
        ):
            box.value = name

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """Name each sentence after its text."""
        prose = [node for node in nodes if not self.is_field(node) and self.may_hide_words(node)]
        found = [
            (n, text) for n, text in asking.texts(bus, prose, limit) if text.replace(EMBEDDED, "").strip()
        ]
        texts = _spelled_out(bus, [(node.address, text) for node, text in found], blocks=False)
        for (node, own), text in zip(found, texts, strict=True):
            if not node.name:
                node.own_words = asking.on_one_line(own.replace(EMBEDDED, " "))
                node.name, node.role = text, "text" if node.role == "group" else node.role
            # The strokes between the parts of a date are no value.
            elif asking.on_one_line(text) != node.name and re.search(r"\w", text):
                node.value = "\n".join(map(asking.on_one_line, text.strip().split("\n")))

    def may_hide_words(self, node: Node) -> bool:
        """Return whether the element may have words that neither its name nor its children tell."""
        return not node.name or node.role in ("alert", "group", "status")

    def read_ids(self, bus: Bus, nodes: list[Node]) -> None:
        super().read_ids(bus, nodes)
        for node, attributes in asking.each(bus, nodes, methods.ATTRIBUTES):
            node.id = (attributes or {}).get("id", node.id)

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        """Drop the list of a closed <select>, and the empty one that Firefox leaves in an open one."""
        if node.role != "combobox":
            return children
        return [
            each for each in children if each.role != "menu" or (each.children and node.has(State.EXPANDED))
        ]

    def clickable_part(self, node: Node) -> Rect:
        part = super().clickable_part(node)
        if node.role == "listitem" and node.parent and node.parent.role == "listbox" and not part.empty:
            return part._replace(
                width=max(1, part.width - round(self.scroll_bar_width * node.projection.scale))
            )
        return part

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Ask the browser what is at the point, as a page's order says nothing of what is on top."""
        page = next((each for each in node.lineage() if each.role == "document"), None)
        if (
            not page
            or node.role == "menuitem"
            or (node.role in roles.TOGGLES and not self.hit_test_finds_toggles)
        ):
            return Stacking.ON_TOP
        if node.is_in_popup and page.projection.place is not node.projection.place:
            return Stacking.ON_TOP  # the page's hit test would look under the popup
        hit, question = (
            page.address,
            methods.child_at_point(*node.projection.from_frame(*point), self.origin),
        )
        if rivals and self.hit_test_seconds:
            bus.ask(hit, question)
            time.sleep(self.hit_test_seconds)
        for _ in range(asking.MOST_LEVELS):
            if not (inner := methods.address_in(bus.ask(hit, question))) or inner == hit:
                break
            hit = inner
        is_related = node.address in asking.lineage(bus, hit) or hit in asking.lineage(bus, node.address)
        return Stacking.ON_TOP if is_related else Stacking.COVERED

    def is_overlay(self, node: Node) -> bool:
        """A page may put a dialog's menus anywhere in its tree. The hit test knows what a dialog covers."""
        return False

    def scroll_to(self, bus: Bus, node: Node) -> list[Action] | None:
        is_tall = node.whole.height > node.clip.height / 2  # so that its own row shows, above its children
        bus.ask(node.address, methods.SCROLL_TO_TOP if is_tall else methods.SCROLL_INTO_VIEW)
        return []

    def why_not_to_fill(self, node: Node, text: str) -> str | None:
        """The focus moves on once a part of a date is full, so more keys would change the next part."""
        is_part = node.role == "spinbutton" and any(each.number == _DATE_EDITOR for each in node.lineage())
        room = 2 if len(node.value or "") == 2 else 4
        if is_part and text and not (text.isalnum() and len(text) <= room):
            return "it is one part of a date, and that text would run into the next. Fill each part"
        return None

    def keys_to_option(
        self, bus: Bus, item: Node, is_wanted: Callable[[str], bool]
    ) -> tuple[str, list[Action]] | None:
        """Return the keys that choose the option, as the page never learns that its list has scrolled."""
        holder = methods.address_in(bus.ask(item.address, methods.PARENT))
        items = asking.children(bus, holder) if holder else []
        names, states = (_ask(bus, items, method) for method in (methods.NAME, methods.STATE))
        enabled = [
            asking.on_one_line(names[n]) for n in items if methods.has_state(states[n], State.SENSITIVE)
        ]
        places = [index for index, name in enumerate(enabled) if is_wanted(name)]
        if len(places) != 1:
            return None
        return enabled[places[0]], [Key("Home"), *[Key("Down")] * places[0], Key("Enter")]

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return BrowsersFileDialog(window, root)


class _PageGrid(Grid):
    @functools.cached_property
    def header_rows(self) -> int:
        rows, columns = self.size or (0, 0)
        last_column = self.cells([(row, columns - 1) for row in range(min(rows, _MOST_HEADER_ROWS))])
        kinds = [
            roles.name_of(role) for _, role in asking.each(self.bus, [*last_column.values()], methods.ROLE)
        ]
        return next((row for row, kind in enumerate(kinds) if kind != "columnheader"), len(kinds))

    def title_row(self) -> int | None:
        return max(0, self.header_rows - 1)


def _projection_of_page(page: Node, holder: Node) -> placing.Projection:
    """Return the page's projection. A page may be in pixels while the browser is in scaled units."""
    outer, projection = holder.projection.to_frame(holder.extents), holder.projection
    if projection.scale == 1 or abs(page.extents.width - outer.width) > placing.ROUNDING * projection.scale:
        return projection
    return placing.Projection(outer.x - page.extents.x, outer.y - page.extents.y, 1, projection.place)


def _spelled_out(
    bus: Bus, texts: Sequence[tuple[Address, str]], *, blocks: bool, depth: int = 0
) -> list[str]:
    """Return each text with the words of its inline elements in place of their marks.

    With `blocks` it gets the words of its other elements too, each on a line of its own.
    """
    calls = [(holder, methods.link(index)) for holder, text in texts for index in range(text.count(EMBEDDED))]
    if not calls or depth == _MOST_LEVELS:
        return [text.replace(EMBEDDED, " ") for _, text in texts]
    links = list(map(methods.address_in, bus.ask_all(calls)))
    elements = {link: methods.address_in(found) for link, found in _ask(bus, links, methods.LINKED).items()}
    kinds = _ask(bus, list(elements.values()), methods.ROLE)
    worded = [element for element, kind in kinds.items() if roles.name_of(kind) in _WORDED]
    is_block = {
        element: not (attributes or {}).get("display", "inline").startswith("inline")
        for element, attributes in _ask(bus, worded, methods.ATTRIBUTES).items()
    }
    offered = _ask(bus, [each for each in worded if blocks or not is_block[each]], methods.INTERFACES)
    with_text = [element for element, names in offered.items() if methods.HAS_TEXT in (names or [])]
    inner = [(element, text or "") for element, text in _ask(bus, with_text, methods.text_up_to(-1)).items()]
    words = dict(zip(with_text, _spelled_out(bus, inner, blocks=blocks, depth=depth + 1), strict=True))
    in_order = (link and elements[link] for link in links)
    parts = iter(
        [(words[each], is_block[each]) if each and each in words else (" ", False) for each in in_order]
    )
    return [_joined(text.split(EMBEDDED), parts) for _, text in texts]


def _joined(pieces: list[str], parts: Iterator[tuple[str, bool]]) -> str:
    """Join the pieces of a text, with the next of the parts between each two. A part may be a block."""
    lines, is_open = [pieces[0]] * bool(pieces[0]), bool(pieces[0])
    for piece in pieces[1:]:
        for words, is_block in filter(any, (next(parts), (piece, False))):
            if is_open and not is_block:
                lines[-1] += words
            else:
                lines.append(words.removesuffix("\n") if is_block else words)  # an empty one holds a <br>
            is_open = not is_block
    return "\n".join(lines)


def _ask(bus: Bus, addresses: Sequence[Address | None], method: Method) -> dict[Address, Any]:
    known = list(filter(None, addresses))
    return dict(zip(known, bus.ask_all([(each, method) for each in known]), strict=True))
