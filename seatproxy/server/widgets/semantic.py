"""Has the toolkit act on a widget, in place of the seat's input.

Each returns whether the app took the request.
"""

import contextlib
import time
from collections.abc import Collection

from .atspi import asking, methods, shortcuts
from .atspi.bus import Bus, Method
from .atspi.node import Node
from .reading.reader import Reader

# Not "activate": in a field or a row that means Enter or a double click.
_CLICKS = ("click", "press", "toggle", "check", "uncheck", "jump", "open", "select", "switch", "showmenu")
_MOST_ACTIONS = 8


def call(reader: Reader, node: Node, *requests: Method) -> bool:
    """Send calls that change the widget. The answer to the first counts."""
    with reader.seat.toolkit_acting(node.bounds):
        return bool(reader.bus.ask_all([(node.address, each) for each in requests])[0])


def click(reader: Reader, node: Node, names: Collection[str] = _CLICKS) -> bool:
    """Run the widget's first action that has one of those names."""
    bus = reader.bus
    actions = action_names(bus, node) if node.toolkit.has_click_action(node) else []
    if (index := next((index for index, name in enumerate(actions) if name in names), None)) is None:
        return False
    action = node.address, methods.do_action(index)
    # A toolkit that blocks would serve this connection no more, so the action goes over one of its own.
    within = (
        shortcuts.address_of(bus, node.address.owner, reader.seat.runtime_of)
        if node.toolkit.blocks_in_actions
        else contextlib.nullcontext()
    )
    with reader.seat.toolkit_acting(node.bounds), within as direct:
        if direct:
            with contextlib.closing(Bus(direct, bus.patience, direct=True, check=bus.check)) as spare:
                answer = spare.ask(*action)
        else:
            # An action that opens a modal dialog may not answer until that closes, but the next call does.
            answer = bus.send_all([action, (node.address, methods.ROLE)], until_last=True)[0]
        if answer is not False and node.role == "button":
            time.sleep(node.toolkit.press_seconds)
        bus.ask(node.address, methods.ROLE)
    return answer is not False  # None may mean that the widget or the app has gone because it was clicked


def takes_text(bus: Bus, node: Node) -> bool:
    return node.toolkit.sets_text and bool(asking.offering(bus, [node], methods.HAS_EDITING))


def action_names(bus: Bus, node: Node) -> list[str]:
    """Return the names of the widget's first few actions, in small letters."""
    if not asking.offering(bus, [node], methods.HAS_ACTION):
        return []
    count = min(bus.ask(node.address, methods.ACTION_COUNT) or 0, _MOST_ACTIONS)
    names = bus.ask_all([(node.address, methods.action_name(index)) for index in range(count)])
    return [(name or "").lower() for name in names]
