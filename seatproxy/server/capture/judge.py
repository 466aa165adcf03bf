"""Decides whether the app has settled. It does no I/O and has no clock: samples go in, a verdict comes out.

No protocol says "I have nothing more to draw", so the judge asks for a calm: a stretch of samples, a
little longer than the app needs to start a frame, in which

- no pixel changed, other than in a loop such as a spinner's, and no window came or went;
- no thread used more processor time than idling takes, or than drawing that loop's frames does;
- and at the end of which no thread wants a processor, and the app answers a ping at once.

Processor time is summed by the kernel, so work between two samples is not missed. Time in which the
app could not have drawn, because it waited for a processor, the seat or the compositor, is no part
of a calm. That is why load makes a wait longer, and neither ends it early nor passes for work.

A calm that is sure to come, because every thread sleeps and nothing is due to wake one, is as good
as one that has passed. Its caller may also name a timer of the app's, and then no calm counts until that
has fired.
"""

from collections.abc import Container
from typing import NamedTuple

from .evidence import Effort, Sample, Start
from .motion import Motion

CHANGING = "its pixels were still changing"
WORKING = "it was still using the processor"
STARVED = "it was still waiting for a processor"
BLOCKED = "it was slow to answer"
OPENING = "a window was still opening"
NO_HOST = "the compositor did not answer"
TIMER = "a timer that the input began was still running"
TOO_SOON = "it had not been quiet for long enough"

# How long the calm must last: once something has been drawn, and while nothing has. The shortest
# spans a frame at 30 a second, or an animation would pass for its first step. An app that
# hands work to another process or a new thread takes a few frames to collect the result, and one
# that has drawn twice or been seen at work is likely to go on, perhaps slowly: these get the long calm.
_CALM_SECONDS = (0.035, 0.06)
_LONG_CALM_SECONDS = (0.09, 0.15)
_SLOWEST_STEP_SECONDS = 0.26  # changes further apart are separate events, as a caret's are
_STEPS_OF_CALM = 1.4
# Each forecast of sleep hurries the app's next frame, which could speed up an animation.
_MOST_FORECASTS = 3
_UNWATCHED_SECONDS = 0.008  # of a calm that began before the wait did
_SAMPLE_SECONDS = 0.012
_LATE_SECONDS = 0.004
_STALL_SECONDS = 0.25  # of the compositor or the seat. A compositor that compiles its shaders takes seconds
_SLACK_SECONDS = 0.0005  # too little to sleep for
_SLOW_ANSWER_SECONDS = 0.012

# The processor time that a thread may use and not be at work.
_IDLE_SHARE, _IDLE_SHARE_IF_DELEGATING = 0.03, 0.05
_PING_SECONDS = 0.005
_FRAME_SECONDS, _CHEAP_FRAME_SECONDS = 0.005, 0.002
_FRAME_SECONDS_PER_MEGAPIXEL = 0.004  # GTK 4 goes over its whole window to move a caret
_NEW_THREAD_FRAME_SECONDS = 0.0005  # a browser adds threads to the pool that draws
_EAGER_SHARE = 0.75
_HABIT_SECONDS = 1.0  # what goes on for so long may be all that the app ever does
_HABIT_SPREAD = 3  # by what factor a thread's share may vary, and still be its habit


class _Span(NamedTuple):
    """The time from one sample to the next."""

    sample: Sample
    seconds: float
    free: float  # of those, the seconds in which nothing held the app up
    frames: int  # that were drawn for a loop
    blank_frames: int  # that may be a paused game's


class Judge:
    def __init__(self) -> None:
        self.unsettled_because: str | None = TOO_SOON
        self.futile = False  # what keeps it from settling now has outlasted an earlier wait
        self.next_sample = 0.0
        self.may_end = False  # with the next sample, which must then be thorough
        self.wants_ping = False
        self._motion = Motion()
        self._habits: dict[int, float] = {}  # of threads that outlasted a wait: their share of a processor
        self._reset(Start(0.0, 0.0, after_input=True, drawn=False, efforts={}))

    def begin(self, start: Start) -> None:
        gap = start.at - self._last.at
        self._habits = {
            thread: share
            for thread, share in self._habits.items()
            if _share(start.efforts.get(thread, Effort(0)), gap) >= share / _HABIT_SPREAD
        }
        restless = self.unsettled_because not in (None, TOO_SOON, TIMER)
        self._motion.resume()
        self._reset(start)
        self._was_restless = self._goes_on = restless

    def _reset(self, start: Start) -> None:
        self._start = start
        self._last = Sample(start.at, {}, awaits_frame=True)
        self.next_sample = start.at
        self._drawn = start.drawn
        self._was_restless = self._goes_on = self.futile = False
        self._changes, self._changes_much = 0, False
        self._lost = self._stalled = self._timer_at = 0.0
        self._samples_since_change = 0
        self._at_work: dict[int, float] = {}  # when that was last judged
        self._steps: list[float] = []  # the idle time before each change
        self._spans: list[_Span] = []  # since the last thing that broke the calm
        self._head_start = min(start.at - start.quiet_since, _UNWATCHED_SECONDS)
        self.unsettled_because = TOO_SOON
        self.wants_ping = self.may_end = False

    def see(self, sample: Sample) -> None:
        before, self._last = self._last, sample
        seconds, held = sample.at - before.at, _held_up(before, sample, self._habits)
        thorough = self.may_end
        self.wants_ping = self.may_end = self.futile = False
        self.next_sample = sample.at + _SAMPLE_SECONDS
        self._drawn |= bool(sample.commits)
        self._lost += held
        self._stalled += sample.held_up if sample.held_up > _STALL_SECONDS else 0.0
        loops = bool(sample.change and self._motion.only_loops(sample.at, sample.change))
        if because := self._disturbance(sample, loops):
            self._start_again(sample, because, seconds)
            return
        if before.at < self._timer_at:
            self.wait_for_timer(self._timer_at + held)
            return
        self._samples_since_change += 1
        if sample.sure_sleep >= self._calm_needed(sample) and not sample.commits:
            self.unsettled_because, self._habits = None, {}
            return
        frames = sample.commits if loops else 0
        # A busy browser commits frames that change nothing. So does a paused game, for ever.
        blank_frames = sample.commits - frames if sample.at - self._start.at > _HABIT_SECONDS else 0
        if frames or _is_animating(self._spans[-3:]):
            held = min(held, seconds / 2)  # a spinner's frames show that the app still gets to draw
        self._spans.append(_Span(sample, seconds, seconds - held, frames, blank_frames))
        self._judge(sample, thorough)

    def wait_for_timer(self, at: float) -> None:
        """Take back any calm so far, and count none before that time."""
        self._timer_at = at
        self._start_again(self._last, TIMER, 0.0)
        if at > self._last.at:
            self.next_sample = min(at, self._last.at + _SAMPLE_SECONDS)

    @property
    def wants_another_sample(self) -> bool:
        """Whether the next sample is wanted at once, because only a thorough one or a ping is missing."""
        return self.next_sample == self._last.at

    @property
    def sleep_that_would_do(self) -> float | None:
        """The seconds of sure sleep that could replace the calm, or None if not worth checking now."""
        has_stirred = self._samples_since_change <= 1 or any(each.ran for each in self._last.efforts.values())
        worth = self._drawn and self._changes <= _MOST_FORECASTS and has_stirred
        if worth and self._last.at >= self._timer_at and not _is_animating(self._spans):
            return self._calm_needed(self._last)
        return None

    @property
    def time_lost(self) -> float:
        """The seconds that load has cost this wait. If it could not have settled, only stalls count."""
        return max(self._stalled, 0.0 if self._changes_much or self._habits else self._lost)

    def give_up(self) -> None:
        """Note that the wait ran out, so that later ones can stop early for the same busy threads."""
        if self._last.at - self._start.at >= _HABIT_SECONDS:
            self._habits |= self._at_work

    def _disturbance(self, sample: Sample, loops: bool) -> str | None:
        if not sample.host_answered:
            return NO_HOST
        if sample.change and not loops:
            return CHANGING
        if sample.window_opening:
            return OPENING
        if sample.sleeps_in_a_handler:
            return BLOCKED
        waited = sample.held_up + sum(effort.waited for effort in sample.efforts.values())
        drawing = _frame_cost(sample) * 3 if _is_animating(self._spans) else 0.0
        return BLOCKED if (sample.answer_took or 0.0) - waited > _SLOW_ANSWER_SECONDS + drawing else None

    def _start_again(self, sample: Sample, because: str, seconds: float) -> None:
        if because == CHANGING:
            self._changes += 1
            self._changes_much = bool(sample.change and not sample.change.after)
            idle = self._spans and not self._workers(self._spans)
            self._steps.append(seconds + sum(span.free for span in self._spans) if idle else 0.0)
        self.unsettled_because = because
        self._spans, self._head_start, self._samples_since_change = [], 0.0, 0
        lasts = self._changes_much or sample.at - self._start.at > _SLOWEST_STEP_SECONDS
        self.futile = self._was_restless and not self._start.after_input and lasts

    def _judge(self, sample: Sample, thorough: bool) -> None:
        calm, missing = self._latest(self._calm_needed(sample))
        if missing > _SLACK_SECONDS:
            self.may_end = missing <= _SAMPLE_SECONDS and not sample.delegates  # many threads make it dear
            self.next_sample = sample.at + min(missing, _SAMPLE_SECONDS)
            starved = sum(span.free for span in calm) < sum(span.seconds for span in calm) / 2
            if starved and self.unsettled_because == TOO_SOON:
                self.unsettled_because = STARVED
            return
        self._at_work = self._workers(calm)
        if self._at_work:
            self.unsettled_because, self._goes_on = WORKING, True
            self.futile = all(
                share < _HABIT_SPREAD * self._habits.get(thread, 0) for thread, share in self._at_work.items()
            )
        elif sample.answer_took is not None:
            self.unsettled_because, self._habits = None, {}
        elif any(effort.runnable for effort in sample.efforts.values()) and not _is_animating(calm):
            self.unsettled_because = STARVED
        else:
            self.wants_ping, self.may_end, self.next_sample = thorough, not thorough, sample.at

    def _calm_needed(self, sample: Sample) -> float:
        start = self._start
        hands_over = sample.delegates and (start.after_input or self._changes)
        goes_on = self._goes_on or self._changes > 1 or hands_over or _is_animating(self._spans)
        drawn, undrawn = _LONG_CALM_SECONDS if goes_on else _CALM_SECONDS
        # What moves in steps, as a progress bar on a timer does, is given time for its next step.
        steps = [start.step, *self._steps][-3:]
        step = max((step for step in steps if step < _SLOWEST_STEP_SECONDS), default=0.0)
        passed = 0.0 if self._changes else start.at - start.quiet_since
        return max(drawn if self._drawn else undrawn, step * _STEPS_OF_CALM - passed)

    def _latest(self, needed: float) -> tuple[list[_Span], float]:
        """Return the latest spans that hold `needed` free seconds, and how many seconds they lack."""
        for count, span in enumerate(reversed(self._spans), 1):
            needed -= span.free
            if needed <= _SLACK_SECONDS:
                return self._spans[-count:], 0.0
        return self._spans, needed - self._head_start

    def _workers(self, spans: list[_Span]) -> dict[int, float]:
        """Return the threads that were at work, and the share of a processor that each took."""
        idle_share = _IDLE_SHARE_IF_DELEGATING if self._last.delegates else _IDLE_SHARE
        seconds, frames = sum(span.seconds for span in spans), sum(span.frames for span in spans)
        idling = sum(
            idle_share * span.free
            + _CHEAP_FRAME_SECONDS * span.blank_frames
            + _PING_SECONDS * bool(span.sample.answer_took)
            for span in spans
        )

        def works(thread: int, total: Effort) -> bool:
            efforts = [span.sample.efforts.get(thread, Effort(0)) for span in spans]
            always_runnable = all(effort.runnable for effort in efforts)
            if always_runnable and (thread in self._at_work or thread in self._habits):
                return True
            # Load holds a worker's time down to that of a thread that draws the spinner. But that one
            # was there before the input, and waits for its next frame.
            if any(effort.new for effort in efforts):
                drawing = frames * _NEW_THREAD_FRAME_SECONDS
            elif always_runnable and _share(total, seconds) > _EAGER_SHARE:
                drawing = frames * _CHEAP_FRAME_SECONDS
            else:
                drawing = frames * _frame_cost(self._last)
            return total.ran > idling + drawing or not any(effort.rested for effort in efforts[1:] or efforts)

        return {thread: _share(each, seconds) for thread, each in _sums(spans).items() if works(thread, each)}


def _frame_cost(sample: Sample) -> float:
    return _FRAME_SECONDS + _FRAME_SECONDS_PER_MEGAPIXEL * sample.megapixels


def _is_animating(spans: list[_Span]) -> bool:
    return any(span.frames or span.blank_frames for span in spans)


def _sums(spans: list[_Span]) -> dict[int, Effort]:
    sums: dict[int, Effort] = {}
    for span in spans:
        for thread, effort in span.sample.efforts.items():
            so_far = sums.get(thread, Effort(0))
            sums[thread] = Effort(so_far.ran + effort.ran, so_far.waited + effort.waited)
    return sums


def _share(effort: Effort, seconds: float) -> float:
    """Return the share of a processor that a thread wanted. Load changes that less than what it got."""
    return 1.0 if effort.runnable or not seconds else min(1.0, (effort.ran + effort.waited) / seconds)


def _held_up(before: Sample, sample: Sample, ignored: Container[int]) -> float:
    """Return for how many seconds, between two samples, the app was kept from running."""
    seconds = sample.at - before.at
    efforts = [effort for thread, effort in sample.efforts.items() if thread not in ignored]
    # The kernel counts a wait for a processor only once it is over.
    waits = [effort.waited if effort.rested else seconds - effort.ran for effort in efforts]
    # An app that has neither run nor asked for a frame loses nothing while the seat is away.
    stirs = any(each.efforts or each.commits or each.awaits_frame for each in (before, sample))
    if stirs and sample.held_up > _LATE_SECONDS:
        waits.append(sample.held_up)
    return min(seconds, max([0.0, *waits]))
