"""One widget, as it was when the tree was read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from seatproxy.geometry import NOWHERE, Rect

from . import roles
from .atspi import State
from .calls import Address
from .placing import UNPLACED, Projection
from .toolkits import GTK2, OFFICE, Toolkit

_FAR_OFF = -(1 << 30)  # GTK puts what is out of view at the least integer


@dataclass(eq=False, slots=True)
class Node:
    address: Address
    toolkit: Toolkit
    parent: Node | None = None
    number: int = 0  # AT-SPI's for the role
    role: str = "group"
    states: int = 0
    name: str = ""
    value: str | None = None  # never a password's
    own_words: str = ""  # of a page's sentence, without those of the elements in it
    is_password: bool = False
    extents: Rect = NOWHERE  # in the toolkit's units
    projection: Projection = UNPLACED
    clip: Rect = NOWHERE  # the part of the frame in which it can show
    scrolls: bool = False  # it or an ancestor does
    child_count: int = 0
    children: list[Node] = field(default_factory=list)
    note: str = ""  # on children that were not read
    slot: str = ""  # its place in its parent, where a toolkit makes a new object each time it is asked
    panes: list[Node] = field(default_factory=list)  # other views of it, such as a sheet's frozen rows
    stands_for: Address | None = None  # a hidden widget that has its label, id and description
    formula_bar: Address | None = None  # of a window of Calc's, which hides it from the tree
    # These three are empty until `details.read` is asked for them, but for a nameless control's description.
    id: str = ""
    description: str = ""
    label: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """The same for the same widget, each time the tree is read."""
        return (*self.parent.key, self.slot) if self.slot and self.parent else self.address

    def has(self, state: State) -> bool:
        return bool(self.states >> state & 1)

    @property
    def showing(self) -> bool:
        return self.has(State.SHOWING) or not self.toolkit.reports_showing

    @property
    def whole(self) -> Rect:
        """Where all of it would be in the frame. Empty if the toolkit does not say."""
        is_told = self.showing if self.toolkit is OFFICE else self.extents.x > _FAR_OFF
        return self.projection.to_frame(self.extents) if is_told else NOWHERE

    @property
    def bounds(self) -> Rect:
        """The part of it that is in view, in frame pixels."""
        return self.whole.intersection(self.clip) if self.showing else NOWHERE

    @property
    def enabled(self) -> bool:
        # Chromium calls a read-only field insensitive, though it can be clicked and copied from.
        read_only = self.toolkit.is_browser and self.role == "textbox" and self.has(State.READ_ONLY)
        return self.has(State.ENABLED if self.toolkit in (GTK2, OFFICE) else State.SENSITIVE) or read_only

    @property
    def editable(self) -> bool:
        return self.has(State.EDITABLE) and not self.has(State.READ_ONLY)

    @property
    def checked(self) -> bool:
        return self.has(State.CHECKED) or (self.number == roles.TOGGLE and self.has(State.PRESSED))

    @property
    def words(self) -> str:
        """What it reads as: a field's value, and anything else's name."""
        return self.name if self.value is None else self.value

    def descendants(self) -> Iterator[Node]:
        waiting = self.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]

    def lineage(self) -> Iterator[Node]:
        """It, and then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent
