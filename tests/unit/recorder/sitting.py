"""A person at an app, made of input and looks at the widgets alone."""

from PIL import Image, ImageDraw

from seatproxy.errors import MissingProgram
from seatproxy.geometry import Rect
from seatproxy.protocol.windows import Place
from seatproxy.server.codegen import events, script
from seatproxy.server.codegen.context import Context
from seatproxy.server.codegen.events import Pane, Reading, Snapshot, Spot, Stroke
from seatproxy.server.codegen.gestures import Gestures
from seatproxy.server.codegen.interpreter import Interpreter
from seatproxy.server.codegen.steps import Call
from seatproxy.server.toolkits.base import Signs
from seatproxy.server.toolkits.detector import detect
from seatproxy.server.widgets.atspi.bus import Address
from seatproxy.server.widgets.atspi.methods import State
from seatproxy.server.widgets.atspi.node import Node
from seatproxy.server.widgets.atspi.placing import Projection
from seatproxy.server.widgets.sight import Picture

FRAME = Rect(0, 0, 300, 200)
PANE = Pane(1, FRAME, "main")
OPENING = script.Opening("test_it", Call(None, "launch", (["app"],)))


GTK3, GTK4 = detect(Signs(name="gtk")), detect(Signs(name="GTK"))


def widget(role, name="", row=0, *children, states=(), toolkit=GTK3, **traits):
    bounds = FRAME if role in ("window", "dialog") else Rect(0, 30 * row, 200, 30)
    states = (State.SHOWING, State.SENSITIVE, *states, *[State.EDITABLE] * (role == "textbox"))
    node = Node(
        Address(role, f"{name}{row}"),
        toolkit,
        role=role,
        name=name,
        states=sum(1 << state for state in states),
        extents=bounds,
        clip=FRAME,
        projection=Projection(0, 0, 1, Place(1, False, FRAME, FRAME, FRAME[2:], False)),
        children=list(children),
        **traits,
    )
    for child in children:
        child.parent = node
    return node


def field(label, row, value="", focused=False, **traits):
    return widget("textbox", "", row, label=label, value=value, states=[State.FOCUSED] * focused, **traits)


def tree(*widgets):
    top = widget("window", "main", 0, *widgets)
    return [top, *top.descendants()]


def drawn(nodes, ground="white", ink="black"):
    image = Image.new("RGB", FRAME[2:], ground)
    for node in nodes[1:]:
        ImageDraw.Draw(image).text((node.bounds.x + 10, node.bounds.y + 9), node.words, ink)
    return Snapshot(Picture(image.tobytes(), *FRAME[2:], 1), (PANE,), (1,))


class Blind:
    def find_text(self, *_):
        raise MissingProgram

    guess_rows = find_text


class Sitting:
    """A second passes with each thing that is done, unless it is `soon`."""

    def __init__(self, *widgets, seen=True):
        self.time, self.readings, self.gestures = 0, [], Gestures()
        self.shows(*widgets, seen=seen)

    def tick(self, soon=False):
        self.time += 0.05 if soon else 1
        return self.time

    def shows(self, *widgets, seen=True):
        self.snapshot = drawn(nodes := tree(*widgets))
        if seen:
            self.readings.append(Reading(self.tick(), self.tick(), (self.snapshot, self.snapshot), nodes))

    def at(self, row, x=100):
        return Spot(self.snapshot, PANE, (x, 30 * row + 15))

    def click(self, row, soon=False, **how):
        self.gestures.add(events.Press(self.tick(soon), self.at(row), **how))
        self.gestures.add(events.Release(self.tick(True), self.at(row)))

    def type(self, *parts, is_secret=False):
        """A part in brackets is a key."""
        for part in parts:
            for stroke in (
                [Stroke(key=part[1:-1])] if part[0] == "[" else [Stroke(each, "", is_secret) for each in part]
            ):
                self.gestures.add(events.KeyPress(self.tick(True), Spot(self.snapshot, PANE), stroke))

    def source(self, ocr=None):
        interpreter, all_ = Interpreter(ocr or Blind(), OPENING), self.gestures.pending
        for previous, gesture, following in zip([None, *all_], all_, [*all_[1:], None], strict=False):
            interpreter.take(Context(gesture, self.readings, previous, following))
        return script.test_file(OPENING, interpreter.steps)

    def lines(self):
        return [line.strip() for line in self.source().partition('["app"])\n')[2].splitlines()]
