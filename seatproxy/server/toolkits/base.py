"""What the seat expects of a well-behaved app. A toolkit's module overrides where its toolkit departs.

A method that takes `nodes` is given all the widgets of its toolkit in one level of the tree, or in the whole
of it, so that it can ask about them in one round trip. No method sends input: it returns the input to send.
"""

import enum
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...actions import Action, Key
from ...geometry import Rect
from ...protocol.windows import Place, WindowInfo
from ..widgets.atspi import asking, methods, placing, roles
from ..widgets.atspi.bus import Address, Bus
from ..widgets.atspi.grid import Grid
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.atspi.pairing import Pairing
from .file_dialog import FileDialog

FindInk = Callable[[Rect, Sequence[Rect]], Rect]
"""Gives the box round the letters and icons in a part of the frame, leaving out the other parts."""


class Signs(NamedTuple):
    """What is known of an app when its toolkit is picked."""

    libraries: bytes = b""
    """The paths of the files that its process has loaded."""
    name: str | None = None
    """What it calls its toolkit on the accessibility bus, if it has been asked."""
    program: str = ""
    """What it calls itself there."""
    is_embedded: bool = False
    """Its widgets are a tree of their own inside another toolkit's window."""


class Stacking(enum.Enum):
    """Whether a click at some point reaches a widget, when other widgets claim that point too."""

    ON_TOP = enum.auto()
    COVERED = enum.auto()
    UNKNOWN = enum.auto()


class Toolkit:
    # Recognising it

    name: str | None = None
    """What it calls itself on the accessibility bus."""
    library: bytes | None = None
    """Part of the path of a file that each of its apps loads."""
    rank = 0
    """Where the signs fit several toolkits, the one with the highest rank is picked."""

    def __init__(self, signs: Signs) -> None:
        self.signs = signs

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        if signs.name is not None:
            return signs.name == cls.name
        return cls.library is not None and cls.library in signs.libraries

    # The pace of input

    dialog_closing_seconds = 0.3
    """How long after a key a dialog may still close. A button that a key presses acts up to 250 ms later."""
    one_key_at_a_time = False
    """The app loses keys that arrive together."""
    polls_input = False
    """The app asks once a frame what is held down, so it misses a press that is over by then."""
    times_clicks = False
    """The app gets each press however late it reads, and knows a long or a double click by its times."""
    drops_queued_keys = False
    """The app reads keys in one thread, and throws away those that wait too long for another."""
    needs_frame_per_notch = False
    """A list may jump to a wrong place if the wheel turns again before the last notch has been drawn."""
    wheel_rest_seconds = 0.0
    """For this long after the wheel stops, the app may be still before it draws again."""
    timer_seconds = 0.32
    """A timer that input began is waited for if it is due this soon. Later ones are for carets and tips."""
    hidden_timer_seconds = 0.0
    """For this long after input, timers that cannot be seen may bring parts of the window up to date."""
    hidden_timer_after_change_seconds = 0.0
    """The same after a large change of the picture within that time."""
    takes_committed_text = True
    """Text that is sent by the text input protocol keeps its place among the keys."""
    tells_refused_drops = True
    """When the app says that it refused dropped files, it has."""

    @property
    def menu_opening_seconds(self) -> float:
        """For how long after the press that opened it a menu ignores a click."""
        return 0

    @property
    def crashes_on_empty_paste(self) -> bool:
        """Whether a paste kills the app if the clipboard offers no type at all."""
        return False

    @property
    def crashes_on_frame_while_closing(self) -> bool:
        """Whether the app may crash if a frame callback reaches it just as it closes a menu or a dialog."""
        return False

    def as_keys(self, text: str) -> str:
        """Return the characters to send as keys, so that the app receives `text`."""
        return text

    # What its states and extents mean

    origin = methods.WINDOW
    """The origin from which its coordinates are right. Only their differences are used."""
    lag_seconds = 0.0
    """For how long after a widget has moved on the screen the tree may still give its old place."""
    draws_cells = False
    """Its lists and tables draw their items, which so cannot hold other widgets."""
    hides_empty_boxes = False
    """An item with an empty check box is described just as one that has no box."""
    remakes_cells = False
    """It makes a new object for a cell each time it is asked."""
    tells_passwords = False
    """A field that hides its text always has the role of a password, even while it is empty."""
    calls_current_item_focused = False
    """The current item of a list says that it has the focus, even while the list has not."""
    nests_text = False
    """A sentence repeats the words of the links and other elements in it."""
    has_own_socket = False
    """The app also answers on a socket of its own, which is quicker than the bus."""
    can_be_read_in_part = False
    """Outside lists and menus, what is made of a widget does not depend on the widgets beside it."""
    names_are_labels = False
    """A field's name is the text of its label, and never its value."""

    @property
    def describes_windows_late(self) -> bool:
        """Whether a window may show before the app has turned to the accessibility bus."""
        return b"/libatk-bridge-2.0" in self.signs.libraries

    def is_loading(self, nodes: list[Node]) -> bool:
        """Return whether the app has yet to describe the content of its windows."""
        return False

    def is_showing(self, node: Node) -> bool:
        return node.has(State.SHOWING)

    def is_enabled(self, node: Node) -> bool:
        return node.has(State.SENSITIVE)

    def is_selected(self, node: Node) -> bool:
        return node.has(State.SELECTED)

    def tells_place(self, node: Node) -> bool:
        """Return whether the widget's extents mean anything."""
        return True

    # Reading one level of the tree, in the order of these methods

    def prefetch(self, bus: Bus, nodes: list[Node]) -> None:
        """Put answers into `bus.prefetched`, if the toolkit gives them faster in bulk."""

    def prefetch_children(self, bus: Bus, holder: Address, count: int) -> None:
        """Do the same for the children of one widget, which are about to be listed."""

    def correct_states(self, bus: Bus, nodes: list[Node]) -> None:
        """Correct the states, which are all that is known so far."""

    def may_be_there(self, node: Node) -> bool:
        """Return whether the widget shows, or may only be scrolled out of view."""
        parent = node.parent
        may_scroll = bool(parent and (parent.scrolls or parent.role in (*roles.COLLECTIONS, "document")))
        return node.has(State.VISIBLE) and (node.showing or may_scroll)

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """Do what must come before the extents are read, such as giving a widget another toolkit."""

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        """Correct states, roles and extents. A widget that is left with no states is dropped."""

    def is_laid_out(self, node: Node) -> bool:
        """Return whether the widget is worth asking for its name and its children."""
        return True

    def may_have_children(self, node: Node) -> bool:
        return True

    def after_names(self, bus: Bus, nodes: list[Node]) -> None:
        """Correct names and numbers of children."""

    def place(self, pairing: Pairing, node: Node, parent: Node) -> None:
        """Correct the projection and clip that the widget has from its parent, as for a popup."""
        may_be_popup = node.number == roles.FILLER or node.role in _POPUP_ROLES
        if node.showing and may_be_popup:
            pairing.claim_popup(node)

    def fit(self, node: Node, place: Place, scale: float) -> placing.Projection | None:
        """Return the projection under which the widget is that window or popup, if it can be."""
        return placing.exact(node.extents, place, scale)

    def clips(self, node: Node) -> bool:
        """Return whether the widget hides those parts of its children that lie outside it."""
        return node.number in (roles.SCROLL_PANE, roles.VIEWPORT) or node.role in roles.COLLECTIONS

    def is_closed(self, node: Node, pairing: Pairing) -> bool:
        """Return whether the widget is sure to show none of its children, which are then not read."""
        return False

    def grid(self, bus: Bus, table: Node) -> Grid:
        return Grid(bus, table)

    # Reading, once the levels are read

    draws_toplevels_in_windows = False
    """A toplevel that is no window of the seat is drawn inside one."""

    def unlisted_popups(self, bus: Bus, nodes: list[Node]) -> Iterator[list[Node]]:
        """Yield candidates for an open popup that no widget lists, for as long as more are wanted."""
        return iter(())

    def unlisted_tooltip(self, bus: Bus, nodes: list[Node], place: Place) -> Node | None:
        """Return a widget for a popup that is no menu, and that none of a window's widgets accounts for."""
        return None

    def unlisted_children(self, bus: Bus, node: Node, most: int) -> tuple[list[Node], list[Node]]:
        """Return up to `most` children before those that a document or a filler lists, and as many after."""
        return [], []

    def is_field(self, node: Node) -> bool:
        return node.role in roles.WITH_TEXT or (node.role == "combobox" and node.editable)

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        """Set each field's value to at most `limit` characters of its text. A password is never asked for."""
        for node, text in asking.texts(bus, [node for node in fields if not node.is_password], limit):
            node.value = text.replace(asking.EMBEDDED, "")

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """Set the value of each combo box that takes no text to the name of its chosen item."""
        chosen = asking.follow(
            bus, asking.offering(bus, boxes, methods.HAS_SELECTION), methods.FIRST_SELECTED
        )
        for box, name in zip(
            chosen, bus.ask_all([(each, methods.NAME) for each in chosen.values()]), strict=True
        ):
            box.value = name

    def read_more_text(self, bus: Bus, nodes: list[Node], limit: int) -> None:
        """Read the words that widgets show, and that are neither in their names nor a field's value."""

    def read_ids(self, bus: Bus, nodes: list[Node]) -> None:
        found = bus.ask_all([(node.stands_for or node.address, methods.ID) for node in nodes])
        for node, name in zip(nodes, found, strict=True):
            node.id = name or ""

    def plain_description(self, description: str) -> str:
        return description

    def exact_number(self, number: float) -> float:
        """Return the number that a widget holds, given the one that it tells."""
        return number

    def whole_text(self, bus: Bus, node: Node) -> str | None:
        """Return all the widget's text, if the tree cannot have it.

        Raises Error if the app does not tell it.
        """
        return None

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        """Correct how the widgets hang together, before the tree is tidied."""

    def is_worth_listing(self, node: Node) -> bool:
        """Return False for a widget that only lays out others, whose children then take its place."""
        if node.role in ("scrollbar", "separator") or (
            node.role in ("group", "img", "text") and not node.name
        ):
            return False
        takes_no_room = node.extents.empty and node.showing and node.role != "document"
        return not takes_no_room or (bool(node.children) and node.role not in ("tab", "toolbar", "menubar"))

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        """Correct a widget whose children have been tidied, and return those to keep."""
        return children

    def is_filler(self, node: Node) -> bool:
        """Return whether the widget is one of very many empty ones, which an outline only counts."""
        return False

    # Aiming

    bounds_error = 2
    """By how many logical pixels a widget may be drawn outside the bounds that it tells."""
    tells_clipping = False
    """Every widget that scrolls or clips others is in the tree."""
    wheel_gains_speed = False
    """Notches in a row scroll much farther than the same number one by one."""
    has_sideways_wheel = True
    """If not, the upright wheel scrolls sideways while Shift is held."""
    tells_modality = False
    """A dialog that is drawn inside a window says so if it is modal."""
    tells_modal_windows = False
    """A dialog that is a window of its own says so if it is modal."""
    holds_children_in = True
    """A widget's children lie inside it, so one that claims to be elsewhere is in doubt."""
    places_popups = True
    """The items of a popup are measured from that popup, and a click outside it only closes it."""

    def clickable_part(self, node: Node) -> Rect:
        """Return the part of the widget that takes a click, in frame pixels."""
        x, y, width, height = node.whole
        # The middle of a spin button may be on its arrows.
        return Rect(x, y, min(width, height), height) if node.role == "spinbutton" else node.whole

    def check_box_of(self, node: Node) -> Rect:
        """Return the part of the widget that a click checks it by."""
        return self.clickable_part(node)

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Say whether a click at the point reaches the widget. The rivals also claim that point."""
        return Stacking.UNKNOWN if rivals else Stacking.ON_TOP

    def ask_for_places(self, bus: Bus, node: Node) -> float:
        """Have the app tell of moves sooner than `lag_seconds`, if it can. Returns the seconds it needs."""
        return self.lag_seconds

    def is_overlay(self, node: Node) -> bool:
        """Return whether the widget is a dialog or a menu that is drawn over the rest of its window."""
        return node.role == "dialog" and node.has(State.MODAL)

    def scroll_to(self, bus: Bus, node: Node) -> list[Action] | None:
        """Bring the widget into view by a way of the toolkit's, and return any input that this takes.

        None means that it has no such way, and the wheel is used.
        """
        return None

    # Acting

    sets_text = True
    """A field that offers to have its text set does set it."""
    fills_documents = True
    """A document that can be edited is one field, whose whole text may be replaced."""
    set_text_is_typed = False
    """The app is told of text that is set just as of text that is typed."""
    set_lines_are_edits = True
    """Text that is set in a field of several lines counts as the user's edit. If not, it is pasted."""
    alters_typed_lines = True
    """An editor may indent lines that are typed, close their brackets and complete their words."""
    lists_keep_selection = False
    """The chosen item of a list box always says that it is selected."""
    expansion_keys = ("Right", "Left")
    """The keys that open and close a row of a tree."""
    press_seconds = 0.0
    """For how long a button is drawn as pressed before its own action runs. Nothing announces the end."""
    blocks_in_actions = False
    """It serves a connection no more until an action returns, and an action may run a modal dialog."""

    def has_click_action(self, node: Node) -> bool:
        """Return whether the widget's own action does all that a click does."""
        in_combo_box = any(each.role == "combobox" for each in node.lineage())
        return not (node.role in roles.WITH_TEXT or (node.role in ("menuitem", "listitem") and in_combo_box))

    def hides_focus(self, node: Node) -> bool:
        """Return whether the field's focus goes to a part of it that is not described."""
        return False

    def takes_only_steps(self, spinner: Node) -> bool:
        """Return whether the spin button takes no typed number, but only the arrow keys."""
        return False

    def read_states(self, bus: Bus, node: Node) -> None:
        """Read one widget's states anew, to see the effect of an action."""
        node.states = methods.state_bits(bus.ask(node.address, methods.STATE))

    def keys_to_select_all(self, field: Node) -> list[Action]:
        return [Key("ctrl+a")]

    def why_not_to_fill(self, node: Node, text: str) -> str | None:
        """Return why a fill would do harm now, as a clause about the widget."""
        return None

    def text_to_paste(self, cell: Node, texts: list[str]) -> str | None:
        """Return what to paste into the cell to fill it and those to its right. None if nothing would.

        The input that `scroll_to` gives must then make that cell the current one.
        """
        return None

    def keys_to_fill(self, cell: Node, text: str) -> list[Action] | None:
        """Return the input that fills a cell once it is clicked. None if an editor must be opened first."""
        return None

    def opening_editor(self, cell: Node) -> list[Action] | None:
        """Return the input that opens the editor of the current cell. None if it has none."""
        return None

    def has_formula(self, bus: Bus, cell: Node) -> bool:
        return False

    def keys_to_option(
        self, bus: Bus, item: Node, is_wanted: Callable[[str], bool]
    ) -> tuple[str, list[Action]] | None:
        """Return an option's name and the keys that choose it, if it is out of the pointer's reach.

        `item` is any item of the open list.
        """
        return None

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        """Return how to answer that window, should it be a file dialog. `root` is None if it has no tree."""
        return FileDialog(window, root)


_POPUP_ROLES = {"menu", "window", "dialog", "tooltip", "list", "listbox"}


def stacking_in_order(node: Node, rivals: list[Node]) -> Stacking:
    """Judge as for a toolkit that draws its widgets in the order in which it lists them."""
    if not rivals or node.role in (*roles.ITEMS, *roles.HEADERS):
        return Stacking.ON_TOP
    order = list(node.window.descendants())
    is_covered = node in order and any(each in order[order.index(node) :] for each in rivals)
    return Stacking.COVERED if is_covered else Stacking.ON_TOP
