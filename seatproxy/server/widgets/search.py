"""Follows a locator's steps to one widget, or says why there is none."""

from collections.abc import Callable, Iterator, Sequence

from ...errors import AmbiguousMatch, Error, NoMatch, Refused, StaleRef, Timeout
from ...protocol.locators import Cell, Filter, Nth, Query, Ref, Step, Steps, Words, spell
from ..core.call_log import log
from ..core.waits import deadline
from . import query, reach, refs
from .atspi import acts, details, gaps, office, outline, roles, tables, texts
from .atspi.calls import Bus
from .atspi.node import Node
from .sightings import is_sighting
from .widgets import Snapshot, Widgets

Obstacle = Callable[[Snapshot, Node], str | None]

_LISTED = 10


class Search:
    """Good for one call."""

    def __init__(self, widgets: Widgets, bus: Bus, steps: Steps) -> None:
        self.widgets = widgets
        self.bus = bus
        self.unseen: str | None = None
        """Why the last look may have missed a match. While there is a reason, nothing counts as absent."""
        self._steps = steps
        self._no_cell: str | None = None

    def __str__(self) -> str:
        return spell(self._steps)

    def snapshots(self, seconds: float | None = None) -> Iterator[Snapshot]:
        """At least one, and then more for that long, or until the call's deadline."""
        seconds = deadline().remaining if seconds is None else seconds
        finders = [step for step in self._steps if not isinstance(step, Nth | Filter)]
        if finders and all(isinstance(step, Query) and step.by_sight for step in finders):
            return self.widgets.glances(self.bus, seconds)
        return self.widgets.snapshots(self.bus, seconds, contents=self._needs_contents(finders))

    def all(self, snapshot: Snapshot) -> list[Node]:
        self.unseen = self._no_cell = None
        found: list[Node] | None = None
        for step in self._steps:
            found = self._follow(step, snapshot, found)
        return found or []

    def one(self, snapshot: Snapshot) -> Node | None:
        found = self.all(snapshot)
        if len(found) > 1 and len(free := [n for n in found if not reach.behind_modal(snapshot, n)]) == 1:
            return free[0]
        if len(found) > 1:
            raise AmbiguousMatch(
                f"{self} matches {len(found)} widgets. Narrow it, as by locator('dialog').locator(...), "
                f"or use nth() or a ref:{self.listing(found)}"
            )
        return found[0] if found else None

    def count(self) -> int:
        found = self.all(next(self.snapshots()))
        if not found and self.unseen:
            raise Error(f"Nothing that was read matches {self}, but that proves nothing: {self.unseen}.")
        return len(found)

    def wait(self, obstacle: Obstacle = lambda *_: None) -> tuple[Snapshot, Node]:
        """Until there is one widget, and no obstacle to using it."""
        log(f"waiting for {self}")
        for snapshot in self.snapshots():
            if (node := self.one(snapshot)) is None:
                log("nothing matches")
                self._refuse_stale_ref(snapshot)
                continue
            self.widgets.witness.found(node)
            if not (reason := obstacle(snapshot, node)):
                return snapshot, node
            log(f"it is {reason}")
        if node:
            raise Timeout(f"{self} was still {reason} after {deadline().seconds:g} s:{self.listing([node])}")
        raise NoMatch(f"Nothing matched {self} within {deadline().seconds:g} s.{self.candidates(snapshot)}")

    def wait_until_gone(self) -> None:
        log(f"waiting for {self} to go")
        for snapshot in self.snapshots():
            if not ((found := self.all(snapshot)) or self.unseen):
                return
            log(f"{len(found)} still there" if found else f"it may still be there: {self.unseen}")
        after = f"after {deadline().seconds:g} s"
        if found:
            raise Timeout(f"{self} was still there {after}:{self.listing(found)}")
        raise Timeout(f"{self} could not be shown to be gone {after}: {self.unseen}.")

    def again(self, node: Node, seconds: float) -> Iterator[Node | None]:
        """The same widget in each new look. What it was found by may have changed."""
        for snapshot in self.snapshots(seconds):
            same = (each for each in snapshot.nodes if each.key == node.key)
            yield self.one(snapshot) if isinstance(self._steps[-1], Cell) else next(same, None)

    def text_of(self, node: Node) -> str:
        if node.value is not None and node.role in roles.WITH_TEXT:
            texts.read_values(self.bus, [node], texts.WHOLE)
        if node.is_password:
            raise Refused(f"{self} is a password field, and its text is never read.")
        if office.is_sheet_cell(node) and not node.value and acts.has_formula(self.bus, node):
            raise Error(f"{self} has a formula whose result Calc does not tell: an error, or no text.")
        if (whole := texts.of_document(self.bus, node)) is not None:
            return whole
        if node.name or node.value is not None:
            return node.words
        return "\n".join(each.words for each in node.descendants() if each.words and not each.is_password)

    def listing(self, nodes: list[Node]) -> str:
        """For an error message."""
        if nodes and is_sighting(nodes[0]):
            return "".join(f"\n  {outline.line(node, 'seen')}" for node in nodes[:_LISTED])
        named = self.widgets.refs.assign(nodes[:_LISTED])
        return "".join(f"\n  {outline.line(node, ref)}{_details(node)}" for node, ref in named.items())

    def candidates(self, snapshot: Snapshot) -> str:
        """What comes nearest to the first step that found nothing."""
        if self._no_cell:
            return f" {self._no_cell}."
        found: list[Node] | None = None
        for step in self._steps:
            if not (further := self._follow(step, snapshot, found)):
                break
            found = further
        if isinstance(step, Ref):
            known = self._known(step)
            step = Query(known.role, Words(known.name))
        if not isinstance(step, Query):
            return f" Before {step} it matched {len(found or [])}:{self.listing(found or [])}"
        if step.by_sight:
            nearest, remarks = self.widgets.sightings.nearest(step), []
        else:
            nearest = query.nearest(step, _inside(snapshot, found) or snapshot.nodes)
            remarks = [*[_note(each) for each in snapshot.nodes if each.note][:_LISTED], *snapshot.remarks()]
        notes = "".join(f"\nNote: {remark}." for remark in remarks)
        outer = f" Nothing matched even its {step}." if step is not self._steps[-1] else ""
        return outer + (f" The nearest are:{self.listing(nearest)}" if nearest else "") + notes

    def _needs_contents(self, finders: Sequence[Step]) -> bool:
        """The cells of a sheet and the paragraphs of a text can cost more to read than all the rest."""
        if any(isinstance(step, Ref) or getattr(step, "text", None) for step in finders):
            return True
        if any(isinstance(step, Filter) and step.has_text for step in self._steps):
            return True
        return not any(isinstance(step, Cell) for step in finders) and not all(
            isinstance(step, Query) and (query.seeks_a_control(step) or step is not finders[-1])
            for step in finders
        )

    def _follow(self, step: Step, snapshot: Snapshot, found: list[Node] | None) -> list[Node]:
        match step:
            case Nth():
                return (found or [])[step.index :][:1] if step.index >= -len(found or []) else []
            case Filter():
                if step.has_text:
                    self._mind_cuts([*(found or []), *_inside(snapshot, found)], None, by_text=True)
                return [node for node in found or [] if query.passes(step, node)]
            case Cell():
                return self._cells(step, snapshot, found or [])
            case Ref():
                known = self._known(step)
                self._mind_cuts(snapshot.nodes, known.role)
                return [node for node in snapshot.nodes if refs.identity(node) == known.identity]
        if step.by_sight:
            found, doubts = self.widgets.sightings.find(step, found)
            if doubts:
                self.unseen = f"it may be what was read as {outline.line(doubts[0], 'seen')}"
            return found
        inside, role = _inside(snapshot, found), step.role or ("textbox" if step.label else None)
        if found is None:
            self.unseen = snapshot.blind_spot
        self._mind_cuts([*(found or []), *inside], role, by_text=bool(step.text))
        details.read(self.bus, inside, step.given())
        return [node for node in inside if query.matches(step, node)]

    def _mind_cuts(self, nodes: list[Node], role: str | None, *, by_text: bool = False) -> None:
        in_view_only = any(isinstance(step, Filter) and step.visible for step in self._steps)
        for node in gaps.cut(nodes, role, by_text=by_text):
            if not (in_view_only and node.note.startswith("cut")):  # such a cut keeps all that is in view
                self.unseen = f"{_note(node)}. A role, or filter(visible=True), may rule that part out"

    def _cells(self, step: Cell, snapshot: Snapshot, holders: list[Node]) -> list[Node]:
        cells = []
        for holder in holders:
            within = [holder] if holder.role in roles.COLLECTIONS else holder.descendants()
            self._no_cell = f"This is no table, and holds none:{self.listing([holder])}"
            for table in (node for node in within if node.role in roles.COLLECTIONS):
                try:
                    cells.append(tables.Table(self.bus, snapshot.scene, table).cell(step.row, step.column))
                except tables.NoCell as why:
                    self._no_cell = f"The {table.role} {why}"
        self._no_cell = None if cells else self._no_cell
        return cells

    def _refuse_stale_ref(self, snapshot: Snapshot) -> None:
        """A ref names a widget that was there, so it is not waited for."""
        first = self._steps[0] if self._steps else None
        if isinstance(first, Ref) and not (search := Search(self.widgets, self.bus, (first,))).all(snapshot):
            known = self._known(first)
            raise StaleRef(
                f"{first.ref} was {known.role} {outline.quoted(known.name)}, which is now gone or hidden. "
                f"Take a new tree.{search.candidates(snapshot)}"
            )

    def _known(self, step: Ref) -> refs.Known:
        if known := self.widgets.refs.known.get(step.ref):
            return known
        raise StaleRef(f"No tree of this app has had the ref {step.ref}. Take a tree, and use a ref from it.")


def _inside(snapshot: Snapshot, holders: list[Node] | None) -> list[Node]:
    if holders is None:
        return snapshot.nodes
    return list(dict.fromkeys(node for holder in holders for node in holder.descendants()))


def _note(node: Node) -> str:
    return f"{node.role} {outline.quoted(node.name)}: {node.note or 'only the start of its text was read'}"


def _details(node: Node) -> str:
    known = {"label": node.label, "id": node.id, "description": node.name and node.description}
    return "".join(f" {trait}={outline.quoted(value)}" for trait, value in known.items() if value)
