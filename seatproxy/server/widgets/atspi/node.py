"""One widget, as it was when the tree was read."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from seatproxy.geometry import NOWHERE, Rect

from . import roles
from .bus import Address
from .methods import State
from .placing import UNPLACED, Projection

if TYPE_CHECKING:
    from ...toolkits.base import Toolkit


class Gap(NamedTuple):
    """A part of a widget's content that was not read."""

    note: str
    """What is missing, in words for the tree and for errors."""
    holds: Collection[str] | None = None
    """The roles that the missing widgets can have. None is any."""
    is_out_of_view: bool = False
    """All that is in view was read."""
    before: bool = True
    """Some of it comes before the children that were read."""
    after: bool = True
    can_be_read: bool = False
    """It was left out to save time, and a whole reading has it."""
    needs_whole_reading: bool = False
    """No lesser reading has it."""
    is_made_in_view: bool = False
    """The missing rows are described only once they have been scrolled to."""


@dataclass(eq=False, slots=True)
class Node:
    address: Address
    toolkit: Toolkit
    parent: Node | None = None
    number: int = 0  # AT-SPI's number for the role
    role: str = "group"
    states: int = 0
    name: str = ""
    lines: str = ""  # the name with its line breaks, if it has any
    value: str | None = None  # never a password's
    own_words: str = ""  # a sentence's words, without those of the links and other elements in it
    is_text_cut: bool = False  # only the start of its name or value was read
    decimal_sign: str = "."  # in a spin button's value, once `texts.read_decimal_signs` has been asked
    is_password: bool = False
    told_extents: Rect = NOWHERE  # as the app gave them
    extents: Rect = NOWHERE  # corrected, and still in the toolkit's units
    projection: Projection = UNPLACED
    clip: Rect = NOWHERE  # the part of the frame in which it can show
    scrolls: bool = False  # it or an ancestor does
    child_count: int = 0
    children: list[Node] = field(default_factory=list)
    has_mute_child: bool = False  # one that tells no state at all, as where another tree is embedded
    gap: Gap | None = None
    slot: str = ""  # its place in its parent, where a toolkit makes a new object each time it is asked
    panes: list[Node] = field(default_factory=list)  # other views of it, such as a sheet's frozen rows
    stands_for: Address | None = None  # a hidden widget that has its label, id and description
    check_box: Node | None = None  # the widget in it or beside it that checks a list's item
    is_mirrored: bool = False  # it is known to be laid out from right to left
    may_be_disabled: bool = False  # it says that it is enabled, and would say so if it were not
    hides_choice: bool = False  # a combo box that tells its choice only while its list is open
    # These are empty until `labels.read` is asked for them, but for a nameless control's description.
    id: str = ""
    id_path: str = ""  # the id after those of its ancestors, joined by dots, if the toolkit tells it so
    description: str = ""
    label: str = ""
    other_labels: tuple[str, ...] = ()  # it is found by these too, such as the heads of its row and column

    @property
    def key(self) -> tuple[str, ...]:
        """A value that is the same for the same widget, each time the tree is read."""
        return (*self.parent.key, self.slot) if self.slot and self.parent else self.address

    def has(self, state: State) -> bool:
        return bool(self.states >> state & 1)

    def set(self, state: State, on: bool = True) -> None:
        self.states = self.states & ~(1 << state) | on << state

    @property
    def showing(self) -> bool:
        return self.toolkit.is_showing(self)

    @property
    def enabled(self) -> bool:
        return self.toolkit.is_enabled(self)

    @property
    def editable(self) -> bool:
        return self.has(State.EDITABLE) and not self.has(State.READ_ONLY)

    @property
    def checked(self) -> bool:
        if self.check_box:
            return self.check_box.checked
        return self.has(State.CHECKED) or (self.number == roles.TOGGLE and self.has(State.PRESSED))

    @property
    def whole(self) -> Rect:
        """Where all of it would be in the frame. Empty if the toolkit does not say."""
        return self.projection.to_frame(self.extents) if self.toolkit.tells_place(self) else NOWHERE

    @property
    def bounds(self) -> Rect:
        """The part of it that is in view, in frame pixels."""
        return self.whole.intersection(self.clip) if self.showing else NOWHERE

    @property
    def is_in_popup(self) -> bool:
        return bool(self.projection.place and self.projection.place.is_popup)

    @property
    def words(self) -> str:
        """A field's value, or any other widget's name."""
        return self.name if self.value is None else self.value

    @property
    def window(self) -> Node:
        """The root of the tree that it is in."""
        return self.parent.window if self.parent else self

    def descendants(self) -> Iterator[Node]:
        waiting = self.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]

    def lineage(self) -> Iterator[Node]:
        """Yield the widget itself, and then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


def flattened(nodes: list[Node]) -> list[Node]:
    """Return those widgets and all that is inside them, in the tree's order."""
    return [each for node in nodes for each in (node, *node.descendants())]


def by_toolkit(nodes: list[Node]) -> list[tuple[Toolkit, list[Node]]]:
    groups: dict[Toolkit, list[Node]] = {}
    for node in nodes:
        groups.setdefault(node.toolkit, []).append(node)
    return list(groups.items())
