"""What each request about widgets does."""

import contextlib
from typing import Any

from msgspec import structs

from ...protocol import widgets as requests
from ...protocol.listing import ListMatches, ListWidgets, ReadWidgets
from ...protocol.messages import Request
from ..tracing.tracer import Step
from . import assertions, listing, menus
from .access import SeatAccess
from .delivery import Delivery
from .editing import Editing
from .scrolling import Scroller
from .search import Search
from .widgets import Widgets


class Handlers:
    def __init__(self, seat: SeatAccess) -> None:
        self._seat = seat
        self.widgets = self._widgets = Widgets(seat)

    def serve(self, request: Request[Any], step: Step) -> object:
        if isinstance(request, requests.MayTakeAPassword):
            return self._widgets.may_take_a_password(request.focus_may_move)
        with contextlib.closing(self._widgets.connect()) as bus:
            if isinstance(request, requests.Menu):
                menus.choose(self._seat, self._widgets, bus, request.path)
                return None
            if isinstance(request, ListWidgets):
                return listing.tree(self._widgets, bus)
            if isinstance(request, ReadWidgets):
                self._widgets.listing(bus)
                return None
            if not isinstance(request, requests.OnWidget):
                return self._widgets.tree(bus)
            result = self._on_widget(request, Search(self._widgets, bus, request.steps), step)
        if isinstance(result, requests.Outcome):
            step.result |= structs.asdict(result)
        return result

    def _on_widget(self, request: requests.OnWidget[Any], search: Search, step: Step) -> object:
        # An action that takes no `delivery` has only the seat's way.
        hand = Editing(self._seat, search, getattr(request, "delivery", "auto"))
        match request:
            case requests.Count():
                return search.count()
            case ListMatches():
                return listing.matches(search)
            case requests.ReadText():
                return search.text_of(search.wait()[1])
            case requests.Subtree():
                return self._widgets.outline([search.wait()[1]])
            case requests.Bounds():
                return search.wait(Scroller(self._seat))[1].bounds
            case requests.ClickWidget():
                return hand.click(request.button, request.count, request.modifiers, request.position)
            case requests.Fill():
                snapshot, node = hand.field()
                try:
                    return hand.fill(snapshot, node, request.text)
                finally:
                    # Only now is it known whether this is a password: some fields show it once they hold one.
                    step.result |= {"text": request.text, "secret": request.secret or node.is_password}
            case requests.SetValue():
                return hand.set_value(request.value)
            case requests.SelectOption():
                return menus.select(hand, request.option)
            case requests.SetChecked():
                return hand.set_checked(request.checked)
            case requests.SetExpanded():
                return hand.set_expanded(request.expanded)
            case requests.Hover():
                hand.hover(request.position)
            case requests.Press():
                hand.press(request.key)
            case requests.DragTo():
                target = Delivery(self._seat, Search(self._widgets, search.bus, request.target), "auto")
                hand.drag_to(target, request.source_position, request.target_position)
            case requests.WaitForWidget(state="visible"):
                search.wait()
            case requests.WaitForWidget():
                search.wait_until_gone()
            case requests.Expect():
                assertions.retry(request, search)
        return None
