"""Runs the real widget layer on a recording, with no app, no seat and a clock of its own.

    app = Player("gtk3-form")
    app.locator("button", "Save").click()
    assert app.input == [Click(60, 200)]

Input changes nothing by itself. A test says how the app reacts with `react`, and spoils it with `answer`.
"""

import ast
import contextlib
import functools
import time
from types import SimpleNamespace
from unittest import mock

import pytest

from seatproxy.client.locator import Locator, excerpt
from seatproxy.errors import MissingProgram
from seatproxy.geometry import Rect
from seatproxy.linux import processes
from seatproxy.protocol import requests, widgets
from seatproxy.protocol.windows import Describe
from seatproxy.server.core.waits import Deadline
from seatproxy.server.tracing.tracer import Step
from seatproxy.server.widgets import handlers
from seatproxy.server.widgets.access import SeatAccess
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.bus import Bus
from seatproxy.server.widgets.reading.reader import Reader, Shared
from seatproxy.server.widgets.reading.walk import Depth
from seatproxy.server.widgets.sight import Sighting
from tests.unit.trees import recordings
from tests.unit.trees.recordings import question_key, widget_key

TIMEOUT = 0.1
_INPUT_SECONDS = 0.01
_COMMANDS = ("Set", "Do", "Grab", "Scroll", "Select", "Deselect", "Clear")  # how their names begin
_literal = functools.cache(ast.literal_eval)


class Cancelled(BaseException):
    """Stands in for trio's, which only trio can make."""


class Player:
    """One recorded app. It is its locators' client, and serves their requests in the test's own thread."""

    def __init__(self, name, recording=None):
        """A `recording` is given only while it is being made, when a real app needs real sleeps."""
        self.name, self.recording = name, recording or recordings.load(name)
        self._sleep = time.sleep if recording else self._pass_time
        self.scene = self.recording.view.scene
        self.now = 1000.0
        self.input = []
        """The actions that were performed, and the requests that let go of them or pasted."""
        self.commands = []
        """What the toolkit was told to do, such as `Component.GrabFocus()`."""
        self.step = Step()
        """What the trace was told of the last call."""
        self.react = lambda action: None
        """Is called after each of `input` and `commands`."""
        self.meanwhile = lambda: None
        """Is called whenever the widget layer waits."""
        self.is_settled = True
        self.is_cancelled = False
        self.holds_input = False
        self.env = {}
        self.shared = Shared(finder=_NoOcr(), shortcuts=mock.MagicMock())
        self._spoiled = {}

    def locator(self, *args, **traits):
        return Locator(self, ()).locator(*args, **traits)

    def tree(self, *, front=False, changed=False, find=None, brief=False, limit=None):
        return self.call(widgets.Tree(excerpt(find, brief, limit), front, changed))

    def call(self, request):
        self.step = Step()
        with self.reader(request.timeout) as reader:
            return handlers.serve(reader, request, self.step)

    @contextlib.contextmanager
    def reader(self, timeout=None):
        libraries = "".join(f"/{name}\n" for name in self.recording.libraries).encode()
        with (
            mock.patch.object(time, "monotonic", self._clock),
            mock.patch.object(time, "sleep", self._sleep),
            mock.patch.object(processes, "loaded_files", lambda _: libraries),
            Deadline(TIMEOUT if timeout is None else timeout, renewable=False, now=self._clock).applied(),
        ):
            reader = Reader(_Seat(self), self.shared)
            reader.bus = _Bus(self, reader.seat.check)
            yield reader

    def node(self, role, name=None, index=0):
        """Return a widget as it is read now, to spoil its answers."""
        with self.reader() as reader:
            nodes = reader.read(Depth.IN_VIEW).nodes
        return [node for node in nodes if node.role == role and name in (None, node.name)][index]

    # Spoiling

    def answer(self, node, method, value):
        """Make the widget give that answer from now on. None is an error, and a function is called."""
        self._spoiled[widget_key(node.address), question_key(method)] = value

    def set_state(self, node, state, on=True):
        bits = methods.state_bits(self.ask(node.address, methods.STATE)) & ~(1 << state) | on << state
        self.answer(node, methods.STATE, [bits & 0xFFFFFFFF, bits >> 32])

    def set_text(self, node, text):
        self.answer(node, methods.LENGTH, len(text))
        self.answer(node, methods.text_up_to(len(text)), text)

    def move(self, node, dx, dy):
        question = methods.extents(node.toolkit.origin)
        self.answer(node, question, tuple(Rect(*self.ask(node.address, question)).moved(dx, dy)))

    def install_ocr(self, *words, doubted=()):
        """From now on OCR reads those words in whatever it is shown, and may have misread the doubted."""
        self.shared.finder = _Ocr(words, doubted)

    # The app's side

    def ask(self, address, method):
        widget, question = key = widget_key(address), question_key(method)
        if key in self._spoiled:
            return value() if callable(value := self._spoiled[key]) else value
        if method.member.startswith(_COMMANDS):
            self.commands.append(question)
            self.react(question)
            return True
        try:
            return _literal(self.recording.answers[widget][question])
        except KeyError:
            pass
        pytest.fail(
            f"The recording {self.name} has no answer to {question} for {widget}. "
            f"Record it anew: python -m tests.unit.trees.record {self.recording.source}"
        )

    def ask_all(self, calls):
        return [self.ask(*call) for call in calls]

    def _pass_time(self, seconds):
        self.now += seconds

    def _clock(self):
        self.now += 1e-6  # so that no two moments are the same
        return self.now


class _Bus(Bus):
    def __init__(self, player, check):
        self._player, self.check, self.patience = player, check, TIMEOUT
        self.prefetched, self.failed, self.shortcuts = {}, set(), {}

    def send_all(self, calls, *, until_last=False):
        self.check()
        return self._player.ask_all(calls)


class _Seat(SeatAccess):
    def __init__(self, player):
        plan = SimpleNamespace(bus="private", delivery="auto")
        setup = SimpleNamespace(plan=plan, env=player.env, bus_address="recorded", packages=mock.Mock())
        session = SimpleNamespace(setup=setup, services=SimpleNamespace(now=time.monotonic), changed_at=0.0)
        tracer = SimpleNamespace(run=None, open_step=None, mark=lambda *_: None, fails=lambda _: None)
        super().__init__(None, session, tracer)
        self._player = player

    def call(self, request):
        self.check()
        player = self._player
        match request:
            case Describe(window_id=None):
                return player.scene
            case Describe():
                return player.recording.other_views[request.window_id].scene
            case requests.Capture():
                return SimpleNamespace(settled=player.is_settled)
            case requests.Perform() | requests.Release() | requests.Paste():
                for action in getattr(request, "actions", [request]):
                    player.now += _INPUT_SECONDS
                    player.input.append(action)
                    player.react(action)
                    self.check()  # as the seat waits for the app to read each
        return None

    def check(self):
        if self._player.is_cancelled and not self._is_cleaning_up:
            raise Cancelled

    def pause(self, seconds):
        self._player.now += seconds
        self._player.meanwhile()
        self.check()

    def picture(self, window_id=None):
        recording = self._player.recording
        return recording.other_views.get(window_id, recording.view).picture()

    def pixels(self, region):
        return self.picture().part(region).rgb

    def hold_input(self):
        self._player.holds_input = True

    def release_input(self):
        self._player.holds_input = False

    @contextlib.contextmanager
    def toolkit_acting(self, at):
        self.has_acted = True
        yield


class _NoOcr:
    def __getattr__(self, _):
        raise MissingProgram("Finding by sight needs the ocr extra.")


class _Ocr:
    def __init__(self, words, doubted):
        self.find_text = functools.partial(_sightings, words)
        self.doubtful_text = functools.partial(_sightings, doubted)
        self.nearest_text = functools.partial(_sightings, ())


def _sightings(words, picture, wanted):
    is_wanted = wanted.__eq__ if isinstance(wanted, str) else wanted.search
    return [Sighting(Rect(0, 0, picture.width, picture.height), each) for each in words if is_wanted(each)]
