"""A locator for what is at a point or has a ref."""

from ...errors import MissingProgram, NoMatch, StaleRef
from ...protocol.recording import PointOrRef
from ..widgets import refs
from . import naming, sighting, targets
from .events import Look, Spot
from .moment import Found
from .steps import Locator
from .targets import Target


def pick(eyes: sighting.Eyes, known: refs.Refs, look: Look, subject: PointOrRef) -> Target:
    """Its locator is never None."""
    view = look.views[1]
    if isinstance(subject, str):
        identity = known.known[subject].identity if subject in known.known else None
        if node := next((each for each in look.nodes if refs.identity(each) == identity), None):
            return targets.target_of(Spot(view, view.panes[0]), Found(node, look))
        raise StaleRef(f"No widget has the ref {subject!r} now. Take a new tree.")
    if not (panes := [pane for pane in view.panes if pane.bounds.contains(*subject)]):
        raise NoMatch(f"No window is at {subject}.")
    spot, node = Spot(view, panes[-1], subject), naming.widget_at(look.nodes, panes[-1], subject)
    try:
        seen = sighting.words_at(eyes, spot) if not node or node.role == "canvas" else None
    except MissingProgram:
        if not node:
            raise
        seen = None
    if seen:
        return Target(spot, Locator(seen.steps), seen.bounds)
    if node:
        return targets.target_of(spot, Found(node, look))
    raise NoMatch(f"Neither a widget nor any words are at {subject}.")
