"""Chooses from menus, combo boxes and lists. An item is known by having appeared with the last click."""

import contextlib
import functools
import re
import time
from collections.abc import Callable

from ...actions import Click, Key, Move
from ...errors import AppExited, Error, NoMatch, NotDelivered, SeatClosed, Timeout
from ...geometry import Rect
from ...protocol.locators import Query, Words
from ...protocol.widgets import Outcome
from ...protocol.windows import Describe
from . import aiming, clicking, filling, outline, patterns, query, sweeping
from .acting import GLANCE_SECONDS, Actor, Effect, Found, action, effect_seconds
from .atspi import asking, methods, roles
from .atspi.bus import Bus
from .atspi.methods import State
from .atspi.node import Node
from .matching import Matches, Target
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Search

_MENU_ITEMS = ("menuitem", "menu", "button", *roles.TOGGLES)  # a popover's are buttons
_OPTIONS = ("menuitem", *roles.ITEMS)
_MNEMONIC = re.compile(r"\([_&]?[A-Z0-9]\)|[_&~](?=\w)")
_ARROW = 16  # the width of a combo box's arrow, in logical pixels

_STEADY_SECONDS = 0.4  # for which a menu must stay as it is, as an app may enable items after showing them
_STEADY_SECONDS_WHILE_DRAWING = 2.0
_MOST_LISTED = 60

Offer = Callable[[Snapshot], list[Node]]
"""Gives the items to choose from."""


class _ItemSearch(Search):
    """Finds the item with some name among those on offer.

    If `is_final`, the items are not expected to change, so a missing or disabled one is not waited for.
    """

    def __init__(
        self, reader: Reader, called: str, name: Words, offered: Offer, role: str, *, is_final: bool = False
    ) -> None:
        super().__init__(reader, (Query(role),))
        self._called, self._name, self.offered, self._is_final = called, name, offered, is_final
        self._last_offer: list[tuple[str, bool]] = []
        self._steady_since = 0.0
        self.elsewhere = ""  # what else was on offer, as a sentence for the error

    def __str__(self) -> str:
        return self._called

    def match(self, snapshot: Snapshot) -> Matches:
        found = named(self._name, self.offered(snapshot))
        # A toolkit may name a menu after what opens it, and a row after its cell.
        return Matches(snapshot, [item for item in found if not set(found) & set(list(item.lineage())[1:])])

    def one(self, matches: Matches) -> Target | None:
        item = super().one(matches)
        is_usable = isinstance(item, Node) and item.enabled
        if self._is_final and not is_usable and self._is_steady(matches.snapshot):
            if item:
                raise Timeout(f"{self} is disabled.{self.candidates(matches)}")
            raise NoMatch(f"Nothing matched {self}.{self.candidates(matches)}")
        return item

    def _is_steady(self, snapshot: Snapshot) -> bool:
        """Return whether the same items have been on offer for a while, with no dialog in their way."""
        items = [each for each in self.offered(snapshot) if not aiming.behind_modal(snapshot, each)]
        offer, now = [(each.name, each.enabled) for each in items], time.monotonic()
        if offer != self._last_offer or all(each.role == "button" and not each.is_in_popup for each in items):
            self._last_offer, self._steady_since = offer, now  # a window's own buttons come and go
        seconds = _STEADY_SECONDS if snapshot.settled else _STEADY_SECONDS_WHILE_DRAWING
        return now - self._steady_since >= seconds

    def candidates(self, matches: Matches) -> str:
        snapshot = matches.snapshot
        items = [each for each in self.offered(snapshot) if each.name or each.description]
        if in_bar := [each for each in items if each.parent and each.parent.role == "menubar"]:
            return f"{self.elsewhere} The menu bar has: {listed(in_bar)}."
        items = with_unlisted(self.reader.bus, items)
        if items and len(items) <= _MOST_LISTED and not _has_gap(items):
            return f"{self.elsewhere} The items are: {listed(items)}."
        if nearest := query.nearest(Query(name=self._name), items):
            return f"{self.elsewhere} Of many items, the nearest are: {listed(nearest)}."
        dialog = ", perhaps for the dialog in front" if snapshot.toplevels[1:] else ""
        return f" No item was on offer{dialog}." + "".join(f"\nNote: {each}." for each in snapshot.remarks())

    def scroll_until_listed(self) -> None:
        """Scroll down and then up until the item is listed, since a toolkit may list only those in view."""
        sweep = sweeping.Sweep(self.reader.seat)
        for matches in self.looks():
            if matches.targets or not sweep.step(self.offered(matches.snapshot)):
                return


def with_unlisted(bus: Bus, items: list[Node]) -> list[Node]:
    """Return the items, with those of their siblings that the tree leaves out for not showing.

    A long menu that scrolls has such items. Only their role, name and states are read.
    """
    if not items or items[0].role not in ("menuitem", "menu"):
        return items
    known = {item.address: item for item in items}
    parents = dict.fromkeys(asking.follow(bus, items, methods.PARENT).values())
    siblings = [child for parent in parents for child in asking.children(bus, parent)]
    others = [each for each in siblings if each not in known]
    kinds, states, names = (
        bus.ask_all([(each, method) for each in others])
        for method in (methods.ROLE, methods.STATE, methods.NAME)
    )
    if None in (*kinds, *states, *names):
        raise Error("The app answered a question about one of the items with an error.")
    unlisted = {}
    for address, kind, state, name in zip(others, kinds, states, names, strict=True):
        bits, name = methods.state_bits(state), asking.on_one_line(name)
        item = Node(address, items[0].toolkit, None, kind, roles.name_of(kind), bits, name)
        if name and item.role in ("menuitem", "menu") and item.has(State.VISIBLE):
            unlisted[address] = item
    if not unlisted:
        return items
    known |= unlisted
    return [known[each] for each in dict.fromkeys((*siblings, *known)) if each in known]


def marks(item: Node) -> str:
    """Return what to write after an item's name: ">" if it has a submenu, and its states."""
    has_submenu = item.role == "menu" or (item.role == "menuitem" and item.has(State.HAS_POPUP))
    is_in_bar = bool(item.parent and item.parent.role == "menubar")
    states = ", ".join(each for each in outline.states(item) if each in ("checked", "disabled"))
    return (" >" if has_submenu and not is_in_bar else "") + (f" ({states})" if states else "")


def listed(items: list[Node]) -> str:
    """Return the items on one line, for an error. A menu that only holds the others is left out."""
    named = (each for each in items if not (each.role == "menu" and set(each.children) & set(items)))
    return ", ".join(dict.fromkeys(outline.quoted(n.name or n.description) + marks(n) for n in named))


def choose(reader: Reader, path: list[str]) -> None:
    with action(Search(reader, (Query("menu"),)), "seat") as first:
        actor, found = _follow(first, path)
        _confirm(actor, found.snapshot, actor.node_of(found, "chosen"))


def open_menu(first: Actor, path: list[str], require_menu: Callable[[Actor, Node], None]) -> Offer:
    """Open the menu at that path, and return what gives its items. With no path, open nothing.

    `require_menu` is given each item before it is clicked, and raises if that would do more than open a menu.
    """
    if not path:
        return lambda snapshot: _in_open_menus(snapshot) or _in_menu_bar(snapshot)
    _, found = _follow(first, path, require_menu)
    return _new_since(found.snapshot, _MENU_ITEMS)


def open_list(actor: Actor, found: Found) -> tuple[Node, Offer]:
    """Open a combo box. Returns the box as it was just before, and what gives its items."""
    is_a_menu_open = found.snapshot.has_open_menu
    if is_a_menu_open:
        actor.close_menus(found.snapshot)
    found, point = actor.aim(None if is_a_menu_open else found, spot_of=_arrow_of)
    box = actor.node_of(found, "chosen from")
    actor.undo.append(lambda: close_list(actor, box))
    actor.seat.perform(Click(*point))
    return box, _new_since(found.snapshot, _OPTIONS)


def _follow(
    first: Actor, path: list[str], require_menu: Callable[[Actor, Node], None] | None = None
) -> tuple[Actor, Found]:
    """Click each item of the path. Returns the last item's actor, and the look from before its click."""

    def item(depth: int, offered: Offer) -> _ItemSearch:
        called = f"menu({', '.join(map(repr, path[: depth + 1]))})"
        return _ItemSearch(first.reader, called, Words(path[depth]), offered, "menuitem", is_final=True)

    seat = first.seat
    offered: Offer = _in_open_menus
    seat.hold_input()
    elsewhere = ""
    if not (open_now := item(0, offered).look()).targets:
        if were_open := listed([each for each in offered(open_now.snapshot) if each.name]):
            elsewhere = f" The menu that was open has: {were_open}."
        first.close_menus(open_now.snapshot)
        offered = functools.partial(_openers, Words(path[0]))
    first.undo.append(first.close_all_menus)
    is_still_so = open_now.targets or not open_now.snapshot.has_open_menu
    for depth in range(len(path)):
        actor = first.on(search := item(depth, offered))
        search.elsewhere = "" if depth else elsewhere
        found, point = actor.aim(actor.found_in(open_now.snapshot) if is_still_so and not depth else None)
        node = actor.node_of(found, "chosen")
        offered = _new_since(found.snapshot, _MENU_ITEMS)
        if require_menu:
            require_menu(actor, node)
        if depth and (require_menu or (depth < len(path) - 1 and node.role == "menu")):
            seat.perform(Move(*point))  # which opens most submenus, and a click may close them again
            if any(offered(each.snapshot) for each in actor.search.looks(GLANCE_SECONDS)):
                continue
        seat.perform(Click(*point))
    return actor, found


def select(actor: Actor, option: Words) -> Outcome:
    search = actor.search
    box = actor.node_of(found := actor.find(), "chosen from")

    def item(offered: Offer, *, is_final: bool = False) -> _ItemSearch:
        called = f"the option {option!r} of {search}"
        return _ItemSearch(actor.reader, called, option, offered, "listitem", is_final=is_final)

    def inside(snapshot: Snapshot) -> list[Node]:
        # The list may have been found by a row that has since been scrolled away.
        holders = [n for n in snapshot.nodes if n.key == box.key] or search.match(snapshot).nodes
        return [n for holder in holders for n in holder.descendants() if n.role in _OPTIONS]

    if box.role in roles.COLLECTIONS:
        (chooser := item(inside)).scroll_until_listed()
        return _click_in_list(actor.on(chooser), box)
    if box.role == "textbox" and box.editable and not (box.is_password or box.has(State.MULTI_LINE)):
        return _complete(actor, found, option, item(_new_since(found.snapshot, _OPTIONS)))
    if box.role != "combobox":
        raise actor.misuse("is no combo box or list", box)
    box, offered = open_list(actor, found)
    before = _choice(box)
    chosen = _pick(actor, item(offered, is_final=True), option)
    for now in search.again(box, effect_seconds()):
        choice = _choice(now) if now else None
        if now and now.hides_choice:
            choice = choice_in_list(actor, now)
        is_chosen = bool(now and chosen in (choice, *(each.name for each in now.children)))
        if is_chosen or not now or not before or choice != before:
            return Outcome("seat", is_chosen, chosen if is_chosen else choice or None)
    raise actor.failure(f"did not change when {option!r} was chosen", now or box)


def choice_in_list(actor: Actor, box: Node) -> str | None:
    """Open a combo box that does not tell its choice, and return the item that is selected in its list."""
    snapshot = actor.reader.look(Depth.IN_VIEW)
    same = next((each for each in snapshot.nodes if each.key == box.key), None)
    if not same or snapshot.has_open_menu or aiming.unusable(snapshot, same):
        return None
    (x, y, width, height), arrow = same.bounds, round(2 * _ARROW * same.projection.scale)
    # With no choice the box is blank, but its list may select the first item as it opens.
    if same.bounds == same.whole and snapshot.ink.is_flat(
        Rect(x + height // 8, y + height // 4, width - arrow, height // 2)
    ):
        return ""
    box, offered = open_list(actor, Found(snapshot, same))
    looks = (offered(actor.reader.read(Depth.IN_VIEW)) for _ in actor.reader.ticks(effect_seconds()))
    selected = {each.name for each in next(filter(None, looks), []) if each.name and each.has(State.SELECTED)}
    actor.undo.pop()()
    return selected.pop() if len(selected) == 1 else None


def _complete(actor: Actor, found: Found, option: Words, chooser: _ItemSearch) -> Outcome:
    """Type the option into an entry, and click it in the list of completions that this opens."""
    entry = actor.node_of(found, "chosen from")
    if option.flags is not None:
        raise actor.misuse("offers options only for text that is typed, so give a string", entry)
    typist, before = actor.on(actor.search), filling.text_in(actor, entry)
    floats = found.snapshot.scene.floats

    def has_more_floats() -> bool:
        return len(actor.seat.call(Describe()).floats) > len(floats)  # the list may be no menu to the seat

    def is_open() -> bool:
        return actor.reader.look(None).has_open_menu or has_more_floats()

    def close() -> None:
        actor.close_menus()
        if has_more_floats() and actor.has_focus(entry):
            actor.seat.perform(Key("Escape"))
            any(not is_open() for _ in actor.reader.ticks(GLANCE_SECONDS))

    def put_back() -> None:
        close()
        if actor.has_focus(entry):
            actor.seat.perform(*entry.toolkit.keys_to_select_all(entry), filling.replacing(before))
            # The old text may have completions too, and an app may show them only after a delay.
            if any(is_open() for _ in actor.reader.ticks(GLANCE_SECONDS)):
                close()

    actor.undo.append(put_back)
    filling.fill(typist, found, entry, option.source)
    found, point = actor.on(chooser).aim()
    chosen = actor.node_of(found, "chosen").name
    actor.seat.perform(Click(*point))
    actor.undo.pop()
    now = next(actor.search.again(entry, 0))
    return Outcome("seat", bool(now and now.value == chosen), now.value if now else None)


def _confirm(actor: Actor, before: Snapshot, item: Node) -> None:
    """Wait for a plain item to close its menu or open another. One that ticks may leave all as it was."""
    if item.number != roles.MENU_ITEM or not (before.has_open_menu or item.is_in_popup):
        return
    with contextlib.suppress(AppExited, SeatClosed):
        for _ in actor.reader.ticks(effect_seconds()):
            if actor.seat.call(Describe()).places != before.scene.places:
                return
            if (
                (now := next(actor.search.again(item, 0))) is None
                or now.bounds != item.bounds
                or now.children
            ):
                return
        raise NotDelivered(f"{actor.search} was clicked, and its menu stayed open.")


def _click_in_list(actor: Actor, box: Node) -> Outcome:
    """Click the item, and verify it if it becomes selected. Some lists only activate their rows."""
    item = actor.node_of(actor.find(), "chosen")
    outcome = clicking.click(actor)
    if not outcome.verified and box.toolkit.lists_keep_selection and box.role == "listbox":
        effect = actor.wait_for(item, lambda: item.has(State.SELECTED), effect_seconds())
        if effect is Effect.NOT_MADE:
            raise actor.failure("was clicked, and is not selected", item)
        outcome = Outcome("seat", effect is Effect.MADE)
    return Outcome("seat", outcome.verified, item.name if outcome.verified else None)


def _pick(actor: Actor, chooser: _ItemSearch, option: Words) -> str:
    """Choose from a list that is opening, and return the name of the item."""
    opened = next((each.snapshot for each in chooser.looks() if chooser.offered(each.snapshot)), None)
    offered, picker = chooser.offered(opened) if opened else [], actor.on(chooser)
    is_wanted = functools.partial(patterns.equal, option)
    is_unlisted = offered and not any(is_wanted(each.name) for each in offered)
    if is_unlisted and (
        by_keys := offered[0].toolkit.keys_to_option(actor.reader.bus, offered[0], is_wanted)
    ):
        name, keys = by_keys
        actor.seat.perform(*keys)
        return name
    # A toolkit that draws a list from its model tells all of the items, so scrolling would show no more.
    is_told_whole = is_unlisted and offered[0].toolkit.draws_cells and not _has_gap(offered)
    found = picker.found_in(opened) if opened else None
    if not found and (not is_told_whole or named(option, with_unlisted(actor.reader.bus, offered))):
        chooser.scroll_until_listed()
    found, point = picker.aim(found)
    actor.seat.perform(Click(*point))
    return actor.node_of(found, "chosen").name


def close_list(actor: Actor, box: Node) -> None:
    """Close a combo box's list. If that is no menu to the seat, its box or its items show that it is open."""
    if (
        not box.toolkit.places_popups
        and actor.wait_for(box, lambda: box.has(State.EXPANDED), 0) is Effect.MADE
    ):
        actor.seat.perform(Key("Escape"))
    actor.close_all_menus()
    if any(n.role in _OPTIONS and n.is_in_popup for n in actor.reader.look(Depth.IN_VIEW).nodes):
        actor.seat.perform(Key("Escape"))


def _arrow_of(box: Node) -> Rect:
    """Return the place of a combo box's arrow. One that takes text opens nowhere else."""
    whole = box.whole
    width = min(whole.width, round(_ARROW * box.projection.scale))
    entry = next((each.whole for each in box.descendants() if each.role == "textbox"), whole)
    is_at_left = not entry.empty and entry.x - whole.x - (whole.right - entry.right) >= width / 2
    return Rect(whole.x if is_at_left else whole.right - width, whole.y, width, whole.height)


def _choice(box: Node) -> str:
    return next((each.value for each in (box, *box.descendants()) if each.value), "")


def _has_gap(items: list[Node]) -> bool:
    return any(each.gap for item in items for each in item.lineage())


def named(name: Words, items: list[Node]) -> list[Node]:
    """Return the items with just that name or, if there is none, with that name spelled more loosely."""
    if name.flags is not None:
        return [item for item in items if patterns.equal(name, item.name)]
    for form in (patterns.composed, _spelling, _gist):
        if found := [item for item in items if form(item.name or item.description) == form(name.source)]:
            return found
    return []


def _in_open_menus(snapshot: Snapshot) -> list[Node]:
    in_windows = {node for menu in snapshot.overlays if menu.role == "menu" for node in menu.descendants()}
    return [
        n for n in snapshot.nodes if n.role in _MENU_ITEMS and n.parent and (n.is_in_popup or n in in_windows)
    ]


def _in_menu_bar(snapshot: Snapshot) -> list[Node]:
    bars = [node for node in snapshot.nodes if node.role == "menubar"]
    usable = [bar for bar in bars if not aiming.behind_modal(snapshot, bar)]
    return [item for bar in (usable or bars)[-1:] for item in bar.children]


def _openers(name: Words, snapshot: Snapshot) -> list[Node]:
    """Return the menu bar's items and, unless one has that name, the buttons: a menu may be behind one."""
    items = _in_menu_bar(snapshot)
    return items if named(name, items) else items + [node for node in snapshot.nodes if node.role == "button"]


def _new_since(before: Snapshot, kinds: tuple[str, ...]) -> Offer:
    def is_on_show(option: Node) -> bool:
        """The row of a list that shows is no option of what opens now, even if it is scrolled away."""
        lists = (each for each in option.lineage() if each.role in roles.COLLECTIONS)
        return any(not each.bounds.empty for each in (option, *lists))

    known = {node.key for node in before.nodes if node.role not in _OPTIONS or is_on_show(node)}
    # A list that was on show before may gain rows, or make its rows anew, while another list opens.
    old_lists = {n.key for n in before.nodes if n.role in roles.COLLECTIONS and not n.bounds.empty}

    def is_new(node: Node) -> bool:
        holder = next((each for each in node.lineage() if each.role in roles.COLLECTIONS), None)
        return node.key not in known and not (node.role in roles.ITEMS and holder and holder.key in old_lists)

    return lambda snapshot: [node for node in snapshot.nodes if node.role in kinds and is_new(node)]


def _spelling(name: str) -> str:
    return " ".join(_MNEMONIC.sub("", patterns.composed(name)).replace("…", "...").split())


def _gist(name: str) -> str:
    return _spelling(name).removesuffix("...").strip().casefold()
