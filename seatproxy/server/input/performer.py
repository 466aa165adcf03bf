"""Carries out actions, pacing them by the app's answers, and lets go of everything if one fails."""

import contextlib
import itertools
import math
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import assert_never

import trio

from seatproxy import actions
from seatproxy.actions import Action, Point
from seatproxy.wayland.input.keynames import check_text, parse_chord, parse_modifiers
from seatproxy.wayland.input.pointer import BUTTONS, HORIZONTAL, VERTICAL
from seatproxy.wayland.input.selection import NO_DATA, Held

from ..capture.repaint import Repaint
from ..core.call_log import log
from ..core.waits import deadline
from ..session import Session
from . import checks, dropping, handover
from .pacing import Pacing
from .polling import Polling
from .typist import Typist

_DOUBLE_CLICK_SECONDS = 0.55  # these two are past every toolkit's default
_DOUBLE_CLICK_DISTANCE = 8
_DWELL_SECONDS = 0.11
_LIFT_OFF_STEPS, _DRAG_STEPS = 4, 10
_DRAG_THRESHOLD = 16  # past every toolkit's, in surface units
_DRAG_PAUSE_BOUND = 0.5
_REPEAT_DELAY, _READING_A_HELD_KEY = 0.6, 0.25  # in seconds from its press
_CONFIRMING_KEYS = frozenset(parse_chord("alt+Enter") + parse_chord("KP_Enter"))  # alt, for a mnemonic


class Performer:
    def __init__(self, session: Session, repaint: Repaint) -> None:
        self._session = session
        self._seat = session.seat
        self._agent = session.proxy.agent
        self._person = session.proxy.person
        self._repaint = repaint
        self._last_press: tuple[int, tuple[float, float] | None, float] | None = None
        self._scrolled = self._dwelt = False
        self._pacing = Pacing(session, repaint, self.sync)
        self._polling = Polling(session)
        self._typist = Typist(session, repaint, self._pacing, self.sync, self._strike)
        self._held_key_at = -math.inf
        self._only_holds = False  # the action under way only puts a key down, lets one go, or waits
        self._held: dict[tuple[Callable[[int], None], int], None] = {}  # how to let go of each, oldest first

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Hold the input and take the turn from the person, to act on the app other than by input."""
        async with self._session.input_lock.held():  # whose release ends the delay of the person's input
            await handover.take_turn(self._session)
            yield

    async def check(self, batch: Sequence[Action], balanced: bool) -> None:
        layout, agent = await self._session.layout(), self._agent
        held: list[checks.Holdable] = [name for name, code in BUTTONS.items() if code in agent.hand.buttons]
        checks.check_all(batch, layout.bounds, agent.position is not None, balanced, [*held, *agent.held])
        if sandbox := self._session.setup.sandbox:
            sandbox.check_files(
                path for each in batch if isinstance(each, actions.DropFiles) for path in each.paths
            )

    @contextlib.contextmanager
    def acting(self) -> Iterator[None]:
        """Goes round a call's actions, each of which is prepared and then performed."""
        self._seat.agent_is_acting = True
        self._repaint.before_input()
        try:
            with self._session.frames_wanted():
                yield
        except BaseException:
            self.let_go()
            raise
        finally:
            self._seat.agent_is_acting = self._only_holds = False

    async def perform(self, action: Action) -> None:
        """Carry out one action. The person's input waits until the app has read it."""
        delays = not (self._person.is_delayed or isinstance(action, actions.Wait))
        async with self._session.lifetime.acting():
            if delays:
                self._person.delay()
            self._seat.observer.agent_begins(action)
            async with self._pacing.closing() if self._may_close(action) else contextlib.nullcontext():
                await self._do(action)
            if not isinstance(action, actions.Wait | actions.Move):
                self._repaint.timers.after_input()
            self._seat.observer.agent_ends()
            if delays:
                self._person.resume()

    def _may_close(self, action: Action) -> bool:
        """Return whether the action is one stroke, which needs no frame to be drawn meanwhile."""
        if isinstance(action, actions.Key):
            return action.state == "press"
        return isinstance(action, actions.Click | actions.Button) and not self._seat.drag

    def let_go(self) -> None:
        self._seat.cancel_drag()
        for release, code in reversed(self._held):
            release(code)
        self._held.clear()
        self._repaint.expect(self._session.scene.version)

    async def sync(self) -> None:
        await self._sync_since(self._session.scene.version)

    async def _sync_since(self, version: int) -> None:
        with self._without_prolonging_a_held_key():
            await self._session.barrier()
            self._polling.input_was_read()
        self._repaint.expect(version)
        deadline().renew()

    def _without_prolonging_a_held_key(self) -> contextlib.AbstractContextManager[object]:
        """Cut short a wait for a slow app, if it would keep a key down until that repeats."""
        held_for = self._session.services.now() - self._held_key_at
        if self._only_holds and self._agent.repeating and held_for < _REPEAT_DELAY:
            return trio.move_on_after(max(0.0, _READING_A_HELD_KEY - held_for))
        return contextlib.nullcontext()

    async def _make_pasting_safe(self) -> None:
        """Offer a type that nothing takes, to an app that would crash on the agent's empty clipboard."""
        seat = self._seat
        empty = [each for each in seat.selections if not each.contents.get(seat.agent)]
        if empty and self._session.toolkit.crashes_on_empty_paste:
            for selection in empty:
                selection.set(seat.agent, Held(seat.services, [NO_DATA], b""))
            await self._session.barrier()

    async def prepare(self, action: Action) -> None:
        """Waits for whatever the action must not overtake. Sends no input."""
        session, seat = self._session, self._seat
        self._only_holds = isinstance(action, actions.Wait) or (
            isinstance(action, actions.Key) and action.state != "press"
        )
        checks.check_points(action, (await session.layout()).bounds)
        if session.focused and session.focused.owes_an_answer:
            with self._without_prolonging_a_held_key():
                await session.barrier()  # so that input does not pile up behind a hang
        if isinstance(action, actions.Wait):
            return
        if isinstance(action, actions.Text) or (isinstance(action, actions.Key) and action.state != "up"):
            await session.wait_for_a_window()  # an empty screen would lose the keys
        await self._pacing.before_any_input()
        await self._make_pasting_safe()
        if not actions.uses_pointer(action):  # a point was chosen in the frame as it is now
            await session.lifetime.finish_loading()
        if isinstance(action, actions.Click | actions.Drag | actions.DragAlong):
            await self._outwait_double_click(BUTTONS[action.button], actions.points(action)[0])
        presses = isinstance(action, actions.Click) or (
            isinstance(action, actions.Button) and action.state == "down"
        )
        if presses and self._last_press:
            await self._pacing.before_choosing(pressed_at=self._last_press[2])
        if actions.uses_pointer(action):
            await handover.wait_for_the_persons_buttons(session)
        if self._scrolled and not isinstance(action, actions.Scroll):
            await self._repaint.catch_up()  # a browser queues wheel events, and lets others overtake them
        self._scrolled = isinstance(action, actions.Scroll)
        if isinstance(action, actions.Click):
            await self._pacing.before_confirming()
        elif isinstance(action, actions.Text) or (isinstance(action, actions.Key) and action.state != "up"):
            if isinstance(action, actions.Text):
                await self._pacing.before_text()
            await self._pacing.before_keys()
        if not isinstance(action, actions.Move):
            await self._repaint.timers.before_input()
        if isinstance(action, actions.Key) and self._agent.is_for_the_screen(parse_chord(action.key)):
            await self._repaint.catch_up()  # earlier input may be about to open another window
        await handover.let_the_app_finish(session)
        pastes_primary = getattr(action, "button", None) == "middle" or isinstance(action, actions.Key)
        await handover.save_the_persons_copies(
            session, seat.selections if pastes_primary else [seat.clipboard]
        )

    async def _do(self, action: Action) -> None:
        match action:
            case actions.Move():
                await self._dwell_on_press()
                self._agent.move(action.x, action.y)
            case actions.Button():
                if action.x is not None and action.y is not None:
                    await self._point_at(action.x, action.y)
                if action.state == "up":
                    is_held = (self._agent.button_up, BUTTONS[action.button]) in self._held
                    await self._hover_for_drop(self._last_press[1] if self._last_press and is_held else None)
                await self._button(BUTTONS[action.button], action.state == "down")
            case actions.Click():
                await self._point_for_new_click((action.x, action.y))
                async with self._holding(parse_modifiers(action.modifiers)):
                    await self._click(BUTTONS[action.button], action.count)
            case actions.Scroll():
                await self._point_at(action.x, action.y)
                async with self._holding(parse_modifiers(action.modifiers)):
                    await self._scroll(VERTICAL, action.dy)
                    await self._scroll(HORIZONTAL, action.dx)
                await self._pacing.after_wheel()
            case actions.Drag() | actions.DragAlong():
                path = actions.points(action)
                await self._point_for_new_click(path[0])
                async with self._holding(parse_modifiers(action.modifiers)):
                    await self._drag(BUTTONS[action.button], path)
            case actions.DropFiles():
                await dropping.drop(self._session, action.paths, action.x, action.y)
            case actions.Key():
                return await self._press_key(parse_chord(action.key), action.state)
            case actions.Text():
                return await self._typist.type(check_text(action.text))
            case actions.Wait():
                await self._session.waits.pause(action.seconds)
                deadline().renew()
            case _:
                assert_never(action)
        await self.sync()

    async def _click(self, button: int, count: int) -> None:
        await self._button(button, True)
        for down in [False, *[True, False] * (count - 1)]:
            if down:
                await self._let_the_clock_tick()
            with self._polling.within_a_click():
                await self._let_a_game_look()
            self._send_button(button, down)

    async def _scroll(self, axis: int, notches: int) -> None:
        turns = [1 if notches > 0 else -1] * abs(notches)
        if turns and self._session.focused and self._session.focused.needs_wheel_baseline:
            turns.insert(0, 0)
        after_notch = self._pacing.for_wheel(len(turns))
        for direction in turns:
            self._agent.turn_wheel(axis, direction)
            await self.sync()
            await after_notch()

    async def _let_the_clock_tick(self) -> None:
        """An app may take two presses with one timestamp for the same press."""
        session = self._session
        if link := session.focused:
            await session.answered(link.when_stamped)
        await session.waits.pause(0.002)

    async def _dwell_on_press(self) -> None:
        """An app may start no drag from a motion in the first 100 ms of a press."""
        if self._agent.hand.buttons and not self._dwelt:
            self._dwelt = True
            await self._session.waits.pause(_DWELL_SECONDS)
            await self._session.barrier()

    async def _point_at(self, x: float, y: float) -> None:
        if (x, y) != self._agent.position:
            await self._dwell_on_press()
        self._agent.move(x, y)
        await self.sync()

    async def _outwait_double_click(self, button: int, at: Point) -> None:
        """Two clicks asked for one by one are no double click. Apps tell by their own clocks, so we wait."""
        if self._last_press:
            last_button, position, time = self._last_press
            remaining = time + _DOUBLE_CLICK_SECONDS - self._session.services.now()
            reach = _DOUBLE_CLICK_DISTANCE * (await self._session.layout()).scale
            if last_button == button and position and math.dist(position, at) < reach and remaining > 0:
                log("waiting, so that this is no double click")
                await self._session.waits.pause(remaining)

    async def _point_for_new_click(self, at: Point) -> None:
        self._seat.pointer.forget_position()  # or an app may aim at a menu that has closed
        await self._point_at(*at)

    async def _press_key(self, keysyms: list[int], state: str) -> None:
        confirms = state == "press" and not _CONFIRMING_KEYS.isdisjoint(keysyms)
        async with self._pacing.confirming() if confirms else contextlib.nullcontext():
            version = self._session.scene.version  # what a key does is drawn before its release
            await self._chord(keysyms, state)
            await self._sync_since(version)
        self._pacing.note_chord(keysyms)
        await self._pacing.after_keys(text=False)

    async def _chord(self, keysyms: list[int], state: str) -> None:
        if state != "up":
            await self._typist.ensure_keys(keysyms, [])
        if state == "press":
            return await self._strike(keysyms)
        await self._let_a_game_look()
        if state == "down":
            self._held_key_at = self._session.services.now()
            for keysym in keysyms:
                self._key(keysym, True, repeats=True)
        else:
            for keysym in reversed(keysyms):
                self._key(keysym, False)

    async def _strike(self, keysyms: list[int]) -> None:
        """Press the keys, and release them once the app has seen them down."""
        await self._let_a_game_look()
        self._key(keysyms[-1], False)
        async with self._holding(keysyms, is_stroke=True):
            pass

    async def _drag(self, button: int, path: list[Point]) -> None:
        """Browsers start a drag, and accept a drop, in another process, so each is given time to."""
        scale = (await self._session.layout()).scale
        lift_off = min(0.5, _DRAG_THRESHOLD * scale / max(math.dist(*path[:2]), 1))
        lifted = _between(path[0], path[1], lift_off)
        await self._button(button, True)
        await self.sync()
        await self._glide(path[0], lifted, _LIFT_OFF_STEPS)
        await self._repaint.settle(_DRAG_PAUSE_BOUND)
        straight = [lifted]
        for start, end in itertools.pairwise([lifted, *path[1:]]):
            if any(_bends(straight[0], point, end) for point in (start, straight[len(straight) // 2])):
                await self._repaint.settle(_DRAG_PAUSE_BOUND)  # toolkits keep one motion a frame
                straight = [start]
            straight.append(end)
            await self._glide(start, end, max(1, _DRAG_STEPS // (len(path) - 1)))
        await self._hover_for_drop(came_from=path[-2])
        await self._button(button, False)

    async def _glide(self, start: Point, end: Point, steps: int) -> None:
        for step in range(1, steps):
            await self._point_at(*_between(start, end, step / steps))
        await self._point_at(*end)

    async def _hover_for_drop(self, came_from: Point | None) -> None:
        """Wait for the target to accept. It answers one motion with its verdict on the one before."""
        for _ in range(2):
            if self._seat.drag:
                await self._repaint.settle(_DRAG_PAUSE_BOUND)
                self._agent.aim()
                await self.sync()
        link, end = self._session.focused, self._agent.position
        if link and link.drags_unseen and came_from and end and (distance := math.dist(came_from, end)) >= 1:
            for point in _between(end, came_from, 1 / distance), end:  # as only a change is passed on
                await self._repaint.settle(_DRAG_PAUSE_BOUND)
                await self._point_at(*point)
            await self._repaint.settle(_DRAG_PAUSE_BOUND)

    @contextlib.asynccontextmanager
    async def _holding(self, keysyms: list[int], *, is_stroke: bool = False) -> AsyncIterator[None]:
        pressed = [keysym for keysym in keysyms if keysym not in self._agent.held]
        for keysym in pressed:
            self._key(keysym, True)
        yield
        if pressed:
            with self._polling.stroke() if is_stroke else contextlib.nullcontext():
                await self.sync()  # games ask what is held now, not what was held at the time of an event
                await self._let_a_game_look()
        for keysym in reversed(pressed):
            self._key(keysym, False)

    async def _let_a_game_look(self) -> None:
        with self._without_prolonging_a_held_key():
            await self._polling.before_a_change()

    def _key(self, keysym: int, down: bool, repeats: bool = False) -> None:
        if down != (keysym in self._agent.held):
            self._polling.changed()
        if down:
            self._held[self._agent.key_up, keysym] = None
            self._agent.key_down(keysym, repeats)
        else:
            self._held.pop((self._agent.key_up, keysym), None)
            self._agent.key_up(keysym)

    async def _button(self, button: int, down: bool) -> None:
        await self._let_a_game_look()
        self._send_button(button, down)

    def _send_button(self, button: int, down: bool) -> None:
        self._polling.changed()
        if down:
            self._held[self._agent.button_up, button] = None
            self._agent.button_down(button)
            self._dwelt = False
            self._last_press = button, self._agent.position, self._session.services.now()
        else:
            self._held.pop((self._agent.button_up, button), None)
            self._agent.button_up(button)


def _bends(start: Point, middle: Point, end: Point) -> bool:
    """Whether a line from start to end would miss the middle by a pixel or so."""
    direct, detour = math.dist(start, end), math.dist(start, middle) + math.dist(middle, end)
    return detour**2 - direct**2 > 4


def _between(start: Point, end: Point, fraction: float) -> Point:
    return start[0] + (end[0] - start[0]) * fraction, start[1] + (end[1] - start[1]) * fraction
