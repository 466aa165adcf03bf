"""One run of a task: its home, its app, and carrying out steps in it."""

import contextlib
import functools
import itertools
import math
import time

from ..actions import Action, Wait
from ..client.app import App
from ..client.config import LaunchOptions, configure
from ..client.episodes import EpisodeNotes
from ..client.frame import Frame
from ..client.launch import starting
from ..client.process import SeatProcess
from ..errors import AppExited, AppHung, Error, NoWindow, Timeout, UsageError
from ..protocol.messages import Quit
from ..protocol.requests import Capture, Check, Perform, WaitForApp, WaitIdle
from . import _home
from ._steps import Copy, InputState, Settle, Step
from ._task import Task

APP_FAILURES = (AppExited, AppHung, NoWindow)  # which an agent can bring about, so they are scored
_GRACE_SECONDS = 0.6
_FINISH_SECONDS = 5


class _EpisodeApp(App):
    def quit(self, *, timeout: float | None = None) -> int | None:
        """Quit the app but keep the seat, which holds the home that the next step will judge."""
        return self._client.call(Quit(timeout=timeout))


class Episode:
    """The task's app, started in a new home on a seat of its own."""

    def __init__(self, task: Task, size: tuple[int, int], options: LaunchOptions) -> None:
        self.task = task
        self.input_state = InputState((size[0] // 2, size[1] // 2))  # where X puts the pointer
        self._acted_at = -math.inf
        self._home = _home.new_path()
        options = {"sandbox": True, **options, "home": self._home, "cwd": self._home, "screen": size}
        config = configure(task.command, options)
        # The seat makes the home, and removes it even if this process is killed. So the seat comes first,
        # and holds the app back until the task's files are there.
        seat = SeatProcess(config, held=True, folder=str(self._home.parent))
        try:
            self.check_disk()
            _home.write_files(self._home, task.files)
        except BaseException:
            seat.stop()
            raise
        seat.release()
        with starting(seat, config) as self._client:
            self.app = _EpisodeApp(self._client, self._client.call(WaitForApp()))
        self.notes = EpisodeNotes(self._client)

    def screenshot(self) -> Frame:
        """Return the screen once the app has a window on it. Raises AppExited if the app has ended."""
        return self._client.capture(Capture(needs_window=True))[0]

    def check_disk(self) -> None:
        _home.check_room(self._home)

    def carry_out(self, steps: list[Step]) -> None:
        """Do the steps in order. If any would be refused, raise UsageError and do none."""
        runs = [list(run) for _, run in itertools.groupby(steps, lambda step: isinstance(step, Action))]
        if len(runs) > 1:  # one request is checked whole anyway
            self._client.call(Check([step for step in steps if isinstance(step, Action)]))
        for run in runs:
            if batch := [step for step in run if isinstance(step, Action)]:
                self._perform(batch)
            else:
                for step in run:
                    self._do(step)
            self._acted_at = time.monotonic()

    def let_the_app_finish(self) -> None:
        """Wait for the app to finish its work, since an agent may say DONE right after Save.

        The first wait is fixed, because a timer in the app shows no sign of work until it fires.
        """
        self._wait(max(0, self._acted_at + _GRACE_SECONDS - time.monotonic()))
        with contextlib.suppress(Timeout):  # it may animate for ever
            self._client.call(WaitIdle(timeout=_FINISH_SECONDS, is_a_step=False))

    def judge(self) -> float:
        """Return the task's reward. Raise Error if the reward function fails, or gives no finite number."""
        with _home.harmless_copy(self._home) as home:
            try:
                reward = self.task.reward(home, self.app)
            except APP_FAILURES:
                raise
            except Exception as error:
                raise Error(f"The task's reward raised {type(error).__name__}: {error}") from error
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(reward)):
                return number
        raise Error(f"The task's reward returned {reward!r:.80}. It must return a finite number or a bool.")

    def do_nothing(self) -> None:
        """Take the turn of an agent that sent no action. It may have acted on the app itself."""
        self._wait(0)
        self._acted_at = time.monotonic()

    def _wait(self, seconds: float) -> None:
        """Wait on the environment's own account, so that the trace does not show it as the agent's step."""
        self._perform([Wait(seconds)], is_a_step=False)

    def _perform(self, batch: list[Action], *, is_a_step: bool = True) -> None:
        try:
            self._client.call(Perform(batch, is_a_step=is_a_step))
        except UsageError:
            raise
        except Error as error:  # the seat has let go of everything
            self.input_state = functools.reduce(
                InputState.after, batch[: error.delivered], self.input_state
            ).released()
            raise
        self.input_state = functools.reduce(InputState.after, batch, self.input_state)

    def _do(self, step: Step) -> None:
        match step:
            case Copy(text):
                self.app.set_clipboard(text)
            case Settle():
                self._client.call(Capture())
