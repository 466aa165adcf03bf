"""Waits for a locator's matches, reads on where a first reading is not enough, and words the errors."""

import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Iterator

from ...errors import AmbiguousMatch, Error, NoMatch, NoWindow, StaleRef, Timeout
from ...protocol.locators import Beside, Cell, Filter, InWindow, Nth, Query, Ref, Steps, Words, spell
from ..core.call_log import log
from ..core.waits import deadline
from . import absence, aiming, matching, outline, patterns, query, refs, trace_notes
from .atspi import roles
from .atspi.node import Node
from .matching import Matches, Target
from .reading import narrowing
from .reading.narrowing import Sought
from .reading.reader import POLL_SECONDS, Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth

Check = Callable[[Snapshot, Target], str | None]
"""Says what keeps the target from being used, as a phrase such as "disabled"."""

_LISTED = 10
_PASSING_DOUBT_SECONDS = 1.0  # for which a count is tried again, as a tree may trail its pixels


class _OutOfTime(Exception):
    """The call's deadline came in the middle of a reading."""


class Search:
    """Finds one locator's matches, as often as one call needs."""

    def __init__(self, reader: Reader, steps: Steps) -> None:
        self.reader = reader
        self.steps = steps
        self.about_the_wheel = ""  # why scrolling for words was stopped, as a sentence for the error
        self._depth = _depth_for(steps)
        self._read_on_after = 0.0
        self._sought: Sought | None = None
        # Reading those traits changes the nodes, which another call could be matching at that moment.
        self._may_share = not any(
            isinstance(step, Query) and _needs_traits(step) for step in _with_inner(steps)
        )

    def __str__(self) -> str:
        return spell(self.steps)

    def narrow(self, *, is_pressed: bool) -> None:
        """Read only the matches and their ancestors, for a call that needs no other widget.

        If the match `is_pressed`, what overlaps it is read too.
        """
        self._sought = _sought_by(self.steps, is_pressed)

    def match(self, snapshot: Snapshot) -> Matches:
        """Return the matches in that snapshot."""
        return matching.follow(self.reader, snapshot, self.steps)

    def look(self, *, complete: bool = False, waiting: bool = False) -> Matches:
        """Return the matches now.

        What the first reading left out is read too if there is no match, or if `complete` asks for them all.
        A call that is `waiting` may share its reading with others that wait.
        """
        if complete:
            self._sought = None
        state = self._depth, self._read_on_after
        matches = self._look(complete, waiting)
        if self._sought and not _is_enough(matches, self._sought):
            self._sought, (self._depth, self._read_on_after) = None, state
            matches = self._look(complete, waiting)
        return matches

    def _look(self, complete: bool, waiting: bool) -> Matches:
        read = self.reader.poll if waiting and self._may_share else self.reader.look
        matches = self.match(read(self._depth, self._sought))
        is_due = matches.is_order_unknown or time.monotonic() >= self._read_on_after
        if not (matches.can_read_on and (complete or (is_due and not matches.targets))):
            return matches
        began, depth = time.monotonic(), self._depth
        matches = self._read_on(matches, complete)
        if not matches.targets:
            # Go back to quick looks for as long as that took, so that a wait soon sees what appears.
            now = time.monotonic()
            self._depth, self._read_on_after = depth, now + (now - began)
        return matches

    def looks(self, seconds: float | None = None, *, complete: bool = False) -> Iterator[Matches]:
        """Yield at least one look, and then more for that long, or until the call's deadline.

        The last look is the first that begins after that time, or one that ends well after it. The very first
        is not given up on for ending late, as it may have spent the time waiting for the app to load.
        """
        end = time.monotonic() + (deadline().remaining if seconds is None else seconds)
        for earlier_looks in itertools.count():
            began = time.monotonic()
            yield self.look(complete=complete, waiting=not self.reader.seat.has_acted)
            if began >= end or (earlier_looks and time.monotonic() >= end + POLL_SECONDS):
                return
            self.reader.seat.pause(POLL_SECONDS)

    def whole(self, node: Node) -> tuple[Snapshot, Node] | None:
        """Return the same widget from a whole reading. None if it has gone, or there is no time."""
        with contextlib.suppress(_OutOfTime):
            snapshot = self._look_in_time(Depth.WHOLE)
            return next(((snapshot, each) for each in snapshot.nodes if each.key == node.key), None)
        return None

    def one(self, matches: Matches) -> Target | None:
        """Return the only match. Of several, those behind a modal dialog do not count."""
        found = matches.targets
        if matches.is_order_unknown and any(gap.is_out_of_view for _, gap in matches.gaps):
            raise Error(f"It cannot be told which widget {self} is: {self.why_there_may_be_more(matches)}.")
        if (
            found
            and (label := matches.label_out_of_view)
            and not aiming.behind_modal(matches.snapshot, label)
        ):
            raise AmbiguousMatch(
                f"{self} may match another widget, as that label is also out of view. Scroll to the one that "
                f"you mean, and add filter(visible=True):{self.listing([*found, label])}"
            )
        if len(found) > 1:
            free = [target for target in found if not aiming.behind_modal(matches.snapshot, target)]
            if len(free) != 1:
                raise AmbiguousMatch(
                    f"{self} matches {len(found)} widgets. Narrow it, as by locator('dialog').locator(...), "
                    f"or use nth() or a ref:{self.listing(found)}"
                )
            found = free
        if found:
            trace_notes.found(self.reader.seat.tracer, found[0])
            return found[0]
        log("nothing matches")
        return None

    def wait(self, check: Check = lambda *_: None, seconds: float | None = None) -> tuple[Snapshot, Target]:
        """Wait until there is one match, which passes the check."""
        log(f"waiting for {self}")
        for matches in self.looks(seconds):
            if (target := self.one(matches)) is None:
                self.refuse_stale_ref(matches)
            elif reason := check(matches.snapshot, target):
                log(f"it is {reason}")
            else:
                return matches.snapshot, target
        raise self.still(reason, target) if target else self.no_match(matches)

    def count(self) -> int:
        return len(self.all().targets)

    def all(self) -> Matches:
        """Return every match. Raises if there may be more than were found."""
        for matches in self.looks(min(_PASSING_DOUBT_SECONDS, deadline().remaining), complete=True):
            if not (reason := self.why_there_may_be_more(matches)):
                return matches
            if any(gap.is_out_of_view for _, gap in matches.gaps):
                break
        found = "Nothing that was read matches"
        if matches.targets:
            found = f"{len(matches.targets):,} of the widgets that were read match"
        raise Error(f"{found} {self}, but that proves nothing: {reason}.")

    def wait_until_gone(self) -> None:
        """Wait until nothing matches, and nothing that was not read could."""
        log(f"waiting for {self} to go")
        for matches in self.looks():
            reason = None
            if matches.targets:
                log(f"{len(matches.targets)} still there")
            elif reason := self.why_there_may_be_more(matches):
                log(f"it may still be there: {reason}")
            else:
                return
        after = f"after {deadline().seconds:g} s"
        if reason:
            raise Timeout(f"{self} could not be shown to be gone {after}: {reason}.")
        raise Timeout(f"{self} was still there {after}:{self.listing(matches.targets)}")

    def why_there_may_be_more(self, matches: Matches) -> str | None:
        """Return why those may not be all the matches, or None if they are.

        With no match in the frame, the app's other windows are searched too.
        """
        if (reason := absence.why_there_may_be_more(self.reader, matches)) or matches.targets:
            return reason
        for title, snapshot in self.reader.other_windows(matches.snapshot, self._depth):
            window = f"the window {outline.quoted(title)}, which is not in the frame"
            if (there := self.match(snapshot)).targets:
                return f"there is a match in {window}"
            if reason := absence.why_there_may_be_more(self.reader, there):
                return f"in {window}, {reason}"
        return None

    def again(self, node: Node, seconds: float) -> Iterator[Node | None]:
        """Yield the same widget from each new reading for that long, or None if it has gone.

        The locator is not followed again, as the action may have changed what the widget was found by.
        """
        depth = self._depth or Depth.IN_VIEW
        sought = Sought(node.role, None, is_pressed=False) if node.role in narrowing.ROLES else None
        for _ in self.reader.ticks(seconds):
            if isinstance(self.steps[-1], Cell):
                yield next(iter(self.match(self.reader.read(depth)).nodes), None)
                continue
            snapshot = self.reader.read(depth, sought=sought)
            if snapshot.candidates is not None and node.address not in snapshot.candidates:
                snapshot = self.reader.read(depth)  # it may have another role now
            yield next((each for each in snapshot.nodes if each.key == node.key), None)

    # Errors

    def listing(self, targets: list[Target] | list[Node]) -> str:
        """Return a line for each of the first few targets, to end an error message with."""
        return refs.listing(self.reader.shared.refs, targets)

    def still(self, reason: str | None, target: Target) -> Timeout:
        """Return the error for a target that was still `reason`, such as "disabled", at the deadline."""
        return Timeout(f"{self} was still {reason} after {deadline().seconds:g} s:{self.listing([target])}")

    def no_match(self, matches: Matches) -> NoMatch:
        what = f"Nothing matched {self} within {deadline().seconds:g} s."
        return NoMatch(f"{what}{self.about_the_wheel}{self.candidates(matches)}")

    def refuse_stale_ref(self, matches: Matches) -> None:
        """Raise if the locator starts with a ref whose widget has gone. It will not come back."""
        if isinstance(first := self.steps[0], Ref):
            search = Search(self.reader, (first,))
            if not (alone := search.match(matches.snapshot)).targets:
                known = matching.known(self.reader, first)
                raise StaleRef(
                    f"{first.ref} was {known.role} {outline.quoted(known.name)}, which is now gone or "
                    f"hidden. Take a new tree.{search.candidates(alone)}"
                )

    def candidates(self, matches: Matches) -> str:
        """Say, to end an error message with, what comes nearest to the first step that found nothing."""
        if matches.no_cell:
            return f" {matches.no_cell}."
        if matches.doubt:
            return f" It cannot be told which widget that is: {matches.doubt}."
        if matches.is_order_unknown:
            return f" The order of its matches is not known: {self.why_there_may_be_more(matches)}."
        before, (step, *later) = self._follow_while_matching(matches.snapshot)
        outer = f" Nothing matched even its {step}." if later else ""
        if isinstance(step, Ref):
            known = matching.known(self.reader, step)
            step = Query(known.role, Words(known.name))
        if isinstance(step, Beside):
            anchor = Search(self.reader, (*(n for n in self.steps if isinstance(n, InWindow)), *step.anchor))
            if not (anchors := anchor.match(matches.snapshot)).targets:
                return f" Nothing matched even {anchor}.{anchor.candidates(anchors)}"
        if not isinstance(step, Query):
            return f" Before {step} it matched {len(before.targets)}:{self.listing(before.targets)}"
        with contextlib.suppress(NoWindow):
            return outer + self._nearest(step, before)
        return outer

    def _follow_while_matching(self, snapshot: Snapshot) -> tuple[Matches, Steps]:
        """Return the matches before the first step that finds nothing, and the steps from that one on."""
        before = Matches(snapshot)
        for index in range(int(isinstance(self.steps[0], InWindow)), len(self.steps) - 1):
            if not (further := matching.follow(self.reader, snapshot, self.steps[: index + 1])).targets:
                return before, self.steps[index:]
            before = further
        return before, self.steps[-1:]

    def _nearest(self, step: Query, before: Matches) -> str:
        """List what comes nearest to the step inside the matches before it, and note what was not read."""
        snapshot, nearest, remarks = before.snapshot, list[Target](), list[str]()
        if step.ocr:
            nearest += self.reader.shared.finder.nearest_text(snapshot.picture, step.ocr.value)
        elif not step.by_sight:
            inside = [node for holder in before.nodes for node in holder.descendants()]
            nearest += query.nearest(step, inside or snapshot.nodes)
            gaps = [f"{n.role} {outline.quoted(n.name)}: {n.gap.note}" for n in snapshot.nodes if n.gap]
            remarks = [*gaps[:_LISTED], *snapshot.remarks()]
        notes = "".join(f"\nNote: {remark}." for remark in remarks)
        return (f" The nearest are:{self.listing(nearest)}" if nearest else "") + notes

    # Reading on

    def _read_on(self, matches: Matches, complete: bool) -> Matches:
        """Read ever more until there is a match or, if `complete`, until no gap is left that can be read."""
        with contextlib.suppress(_OutOfTime):
            while matches.can_read_on and self._depth is not Depth.WHOLE:
                may_be_in_view = not all(gap.needs_whole_reading for _, gap in matches.gaps)
                deeper = Depth.IN_VIEW if self._depth is Depth.CONTROLS and may_be_in_view else Depth.WHOLE
                log("reading what was left out")
                matches, self._depth = self.match(self._look_in_time(deeper, self._sought)), deeper
                if matches.targets and not complete:
                    break
        return matches

    def _look_in_time(self, depth: Depth, sought: Sought | None = None) -> Snapshot:
        """Take a snapshot, but raise _OutOfTime at the call's deadline. A whole one may take seconds."""
        bus, check, end = self.reader.bus, self.reader.bus.check, time.monotonic() + deadline().patience

        def check_time() -> None:
            check()
            if time.monotonic() > end:
                raise _OutOfTime

        bus.check = check_time
        try:
            return self.reader.look(depth, sought)
        finally:
            bus.check = check


def _sought_by(steps: Steps, is_pressed: bool) -> Sought | None:
    """Return what the last query looks for. None if the steps may depend on more than its ancestors."""
    queries = [step for step in steps if isinstance(step, Query) and step.given().keys() <= {"role", "name"}]
    if not queries or (last := queries[-1]).role not in narrowing.ROLES:
        return None
    # A gap in what is left out could make the order of the matches unknown, but none holds a control.
    ends_in_nth = isinstance(steps[-1], Nth) and query.seeks_a_control(last)
    if len(queries) + ends_in_nth < len(steps):
        return None
    has_name = functools.partial(patterns.equal, last.name) if last.name else None
    return Sought(last.role, has_name, is_pressed)


def _is_enough(matches: Matches, sought: Sought) -> bool:
    """Return False if only a part of the tree was read, and the call may need the rest."""
    if (candidates := matches.snapshot.candidates) is None:
        return True
    if not matches.targets:
        return False  # the error names the nearest widgets, and absence must account for all the pixels
    if sought.is_pressed:  # only what overlaps a candidate was read
        return all(node.address in candidates for node in matches.nodes)
    # The text of a nameless widget is checked against the pixels that no widget accounts for.
    return all(node.name or node.role in roles.FIELDS for node in matches.nodes)


def _depth_for(steps: Steps) -> Depth | None:
    """Return how much must be read at first. None if the search is by sight alone."""
    steps = _with_inner(steps)
    finders = [step for step in steps if isinstance(step, Query | Ref | Cell)]
    if all(isinstance(step, Query) and step.by_sight for step in finders):
        return None
    by_text = any(getattr(step, "text", None) or getattr(step, "has_text", None) for step in steps)
    if by_text or any(isinstance(step, Ref) for step in finders):
        return Depth.IN_VIEW
    last = finders[-1]
    has_cell = any(isinstance(step, Cell) for step in finders)
    if has_cell or (isinstance(last, Query) and query.seeks_a_control(last)):
        return Depth.CONTROLS
    return Depth.IN_VIEW


def _with_inner(steps: Steps) -> Steps:
    """Return the steps, and after them those of the locators that they refer to."""
    inner = [step.anchor for step in steps if isinstance(step, Beside)]
    inner += [step.has for step in steps if isinstance(step, Filter) and step.has]
    return (*steps, *(step for each in inner for step in _with_inner(each)))


def _needs_traits(step: Query) -> bool:
    """Return whether the step asks for what `labels.read` adds to a snapshot."""
    return bool(step.label or step.id or step.description)
