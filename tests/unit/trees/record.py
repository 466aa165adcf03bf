"""Records the apps of scenes.py. Usage: python -m tests.unit.trees.record [NAME...]

It stores what the widget layer asks to read, aim at and give the text of each widget. So that a change to
that layer seldom needs new recordings, it also stores the answer to every plain question about each widget.
"""

import contextlib
import io
import itertools
import re
import sys
import tempfile
from pathlib import Path

from PIL import Image

from seatproxy.client.handles import client_of
from seatproxy.errors import Error
from seatproxy.linux import processes, sockets
from seatproxy.protocol.locators import Query
from seatproxy.protocol.windows import ActivateWindow, Describe
from seatproxy.server.widgets import aiming, content
from seatproxy.server.widgets.atspi import methods, roles
from seatproxy.server.widgets.atspi.bus import Address, Bus, Method
from seatproxy.server.widgets.atspi.grid import NoCell
from seatproxy.server.widgets.reading import labels
from seatproxy.server.widgets.reading.narrowing import Sought
from seatproxy.server.widgets.reading.tables import Table
from seatproxy.server.widgets.reading.walk import Depth
from seatproxy.server.widgets.search import Search
from tests.unit.trees import recordings
from tests.unit.trees.player import Player
from tests.unit.trees.recordings import Recording, View, question_key, widget_key
from tests.unit.trees.scenes import SCENES

_SECONDS = 120
_MOST_WIDGETS = 700  # that are put every question
_MOST_CHILDREN = 150
_MOST_AIMS = 400
_PREFIX = "org.a11y.atspi."
# For each interface: its properties, and its calls that take no argument.
_PLAIN = {
    "Accessible": (
        "Name Description Parent ChildCount AccessibleId",
        "GetRole GetRoleName GetState GetIndexInParent GetRelationSet GetAttributes GetInterfaces",
    ),
    "Action": ("NActions", ""),
    "Hyperlink": ("StartIndex EndIndex", ""),
    "Hypertext": ("", "GetNLinks"),
    "Image": ("ImageDescription", ""),
    "Selection": ("NSelectedChildren", ""),
    "Table": ("NRows NColumns", ""),
    "Text": ("CharacterCount CaretOffset", "GetNSelections"),
    "Value": ("MinimumValue MaximumValue MinimumIncrement CurrentValue", ""),
}
_PATH = re.compile(rf"{re.escape(str(Path(__file__).parents[3]))}|/(?:tmp|run|home|root|var/tmp)/[\w./-]*")


class Recorder(Player):
    """A player that asks the app whatever it has no answer to, and keeps that."""

    def __init__(self, name, recording, bus):
        super().__init__(name, recording)
        self._bus = bus

    def ask_all(self, calls):
        answers = self.recording.answers
        new = [
            (address, method)
            for address, method in dict.fromkeys(calls)
            if question_key(method) not in answers.setdefault(widget_key(address), {})
            or method.member == "GetAccessibleAtPoint"  # a browser's first answer is only a guess
        ]
        for (address, method), answer in zip(new, self._bus.send_all(new), strict=True):
            answers[widget_key(address)][question_key(method)] = _literal_of(answer)
        return super().ask_all(calls)


def record(app, name, source):
    client = client_of(app)
    app.tree()
    view = _view(app)
    loaded = b"".join(processes.loaded_files(place.pid) for place in view.scene.places).decode()
    libraries = sorted({line.rpartition("/")[2] for line in loaded.splitlines() if _is_installed(line)})
    recording = Recording(recordings.VERSION, source, view, {}, libraries, {})
    with contextlib.closing(Bus(sockets.bus_address(f"{client.path}/bus/socket"), _SECONDS)) as bus:
        recorder = Recorder(name, recording, bus)
        _read(recorder)
        _paint_over_paths(recorder)
        recording.other_views = _other_views(app, view.scene)
        with recorder.reader(_SECONDS) as reader:
            for _, snapshot in reader.other_windows(reader.read(Depth.IN_VIEW), Depth.IN_VIEW):
                _use(reader, snapshot)
    recordings.save(name, recording)


def _read(recorder):
    with recorder.reader(_SECONDS) as reader:
        reader.read(Depth.CONTROLS)
        for depth, role in itertools.product(Depth, ("button", "text")):
            reader.read(depth, sought=Sought(role, lambda _: True, is_pressed=True))
        snapshot = reader.read(Depth.IN_VIEW)
        met = [Address(*key.split(" ")) for key in recorder.recording.answers]
        _use(reader, snapshot)
        labels.read(reader.bus, reader.read(Depth.WHOLE).nodes, ("id", "description", "label"))
    waiting = list(dict.fromkeys([*(node.address for node in snapshot.nodes), *met]))
    asked = set()
    while waiting := [each for each in waiting if each not in asked][: _MOST_WIDGETS - len(asked)]:
        asked.update(waiting)
        waiting = _ask_everything(recorder, [each for each in waiting if each.owner.startswith(":")])


def _paint_over_paths(recorder):
    """Blank the fields of the frame that show a path of this machine, as a browser's address bar does."""
    view = recorder.recording.view
    image = view.picture().image().copy()
    with recorder.reader(_SECONDS) as reader:
        for node in reader.read(Depth.IN_VIEW).nodes:
            if "/xxx" in node.words and not node.children and not node.bounds.empty:
                image.paste("white", node.bounds.corners)
    recorder.recording.view = View.of(view.scene, image)


def _use(reader, snapshot):
    """Ask what it takes to find each widget, to aim at it and to read it."""
    search = Search(reader, (Query("window"),))
    labels.read(reader.bus, snapshot.nodes, ("id", "description", "label"))
    for node in [node for node in snapshot.nodes if not node.bounds.empty][:_MOST_AIMS]:
        for spot in (aiming.spot_of(node), node.toolkit.check_box_of(node)):
            with contextlib.suppress(aiming.Covered):
                aiming.aim(reader.bus, snapshot, node, spot)
        if node.role in roles.FIELDS or node.role == "document":
            with contextlib.suppress(Error, content.UnknownText):
                content.text_of(search, snapshot, node)
        if node.role in roles.COLLECTIONS:
            for row, column in ((0, 0), (1, 0), (1, 1), (2, 1), (80, 0), (0, "A"), (0, "no such header")):
                with contextlib.suppress(NoCell):
                    Table(reader.bus, snapshot.scene, node).cell(row, column)


def _ask_everything(recorder, widgets):
    """Put every plain question to each widget. Returns their children."""
    offered = recorder.ask_all([(each, methods.INTERFACES) for each in widgets])
    interfaces = {
        widget: {"Accessible", *(name.removeprefix(_PREFIX) for name in names or ())}
        for widget, names in zip(widgets, offered, strict=True)
    }
    recorder.ask_all([(each, question) for each in widgets for question in _plain(interfaces[each])])
    further = [
        (each, question) for each in widgets for question in _counted(recorder, each, interfaces[each])
    ]
    answers = recorder.ask_all(further)
    listed = (
        answer for (_, question), answer in zip(further, answers, strict=True) if question == methods.CHILDREN
    )
    return [
        address for children in listed for child in children or () if (address := methods.address_in(child))
    ]


def _plain(interfaces):
    for interface in sorted(interfaces & _PLAIN.keys()):
        properties, calls = _PLAIN[interface]
        for name in properties.split():
            yield Method("org.freedesktop.DBus.Properties", "Get", "ss", (_PREFIX + interface, name))
        yield from (Method(_PREFIX + interface, name) for name in calls.split())
    if "Component" in interfaces:
        yield from map(methods.extents, (methods.SCREEN, methods.WINDOW))


def _counted(recorder, widget, interfaces):
    """Yield the questions whose arguments depend on how many children, characters or actions it has."""
    if 0 <= (count := recorder.ask(widget, methods.CHILD_COUNT) or 0) <= _MOST_CHILDREN:
        yield methods.CHILDREN
        yield from map(methods.child_at, range(count))
    if "Text" in interfaces:
        yield from map(methods.text_up_to, (0, recorder.ask(widget, methods.LENGTH) or 0, -1))
    if "Action" in interfaces:
        yield from map(methods.action_name, range(min(recorder.ask(widget, methods.ACTION_COUNT) or 0, 8)))
    if "Selection" in interfaces:
        yield methods.FIRST_SELECTED


def _view(app):
    frame = app.capture()
    return View.of(client_of(app).call(Describe()), Image.open(io.BytesIO(frame.png())))


def _other_views(app, scene):
    framed, views = {place.window_id for place in scene.places}, {}
    for window in (each for each in scene.windows if each.id not in framed):
        client_of(app).call(ActivateWindow(window.id))
        views[window.id] = _view(app)
    if views:
        client_of(app).call(ActivateWindow(next(each.id for each in scene.windows if each.active)))
    return views


def _is_installed(line):
    return (" /usr/" in line or "/libflutter" in line) and bool(re.search(r"\.so|\.pak$|/s?bin/", line))


def _literal_of(answer):
    """Return the answer as a Python literal, without this machine's paths. A text keeps its length."""
    literal = _PATH.sub(lambda path: "/".ljust(len(path[0]), "x"), repr(answer))
    return {"inf": "1e999", "-inf": "-1e999"}.get(literal, literal)


def main(sources):
    if unknown := set(sources) - SCENES.keys():
        sys.exit(f"There is no scene {min(unknown)}. There are: {' '.join(SCENES)}")
    for source in sources or SCENES:
        with tempfile.TemporaryDirectory() as folder:
            for app, state in SCENES[source](Path(folder)):
                record(app, name := f"{source.partition('+')[0]}-{state}", source)
                print(name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
