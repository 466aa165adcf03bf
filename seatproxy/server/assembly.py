"""Puts the seat's parts together, runs them, and stops them in order."""

import functools
import signal
import sys
from typing import Any

import trio

from ..errors import UsageError
from ..protocol import messages
from ..protocol.messages import Request
from .app import AppRequests
from .capture.repaint import Repaint
from .codegen.requests import RecorderRequests
from .commands import Commands
from .core.control import Control
from .core.loop import Loop
from .core.router import Router
from .core.waits import Deadline
from .desktop_requests import DesktopRequests
from .ending import Ending
from .frames import Frames
from .input.clipboard import Clipboard
from .input.observations import Observations
from .input.performer import Performer
from .input.requests import InputRequests
from .launch.setup import Setup
from .session import Session
from .tracing.tracer import Tracer
from .widgets.requests import WidgetRequests
from .windows.events import Events
from .windows.requests import Windows
from .x11_screen import X11Screen

# The relay needs the interpreter's lock for messages that the core looks at, and by default a thread that
# reads widgets would keep it for 5 ms each time.
_LONGEST_TURN_SECONDS = 50e-6


def run(setup: Setup) -> None:
    sys.setswitchinterval(_LONGEST_TURN_SECONDS)
    # Until trio listens for it, the signal is only noted: an exception in the middle of trio would crash it.
    early_signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: early_signals.append(number))
    loop = Loop()
    trio.run(_run, setup, early_signals, clock=loop, instruments=[loop])


async def _run(setup: Setup, early_signals: list[int]) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        if early_signals:
            return
        async with trio.open_nursery() as nursery:
            session = Session(setup, nursery)
            router, tracer, recorder, ending = _assemble(session)
            async with trio.open_nursery() as until_stopped:
                serve, flush = functools.partial(_serve, session, router, tracer), session.host.relays.flush
                Control(
                    setup.control_listener,
                    setup.plan.owner,
                    router,
                    session.waits,
                    until_stopped,
                    serve,
                    flush,
                )
                await anext(signals)
                until_stopped.cancel_scope.cancel()
            await ending.before_stop()
            await tracer.stop_watching()
            await recorder.finish()
            await session.lifetime.end_app()
            await tracer.end()
            nursery.cancel_scope.cancel()


def _assemble(session: Session) -> tuple[Router, Tracer, RecorderRequests, Ending]:
    """Make the seat's parts. Each tells the router which requests it serves."""
    router, repaint, observations = (
        Router(session.check_running),
        Repaint(session),
        Observations(session.proxy),
    )
    performer = Performer(session, repaint)
    tracer = Tracer(router, session, repaint)
    AppRequests(router, session, repaint, tracer)
    Commands(router, session)
    Events(router, session)
    X11Screen(router, session, repaint, tracer)
    Frames(router, session, repaint, tracer, observations)
    InputRequests(router, session, repaint, tracer, performer, observations)
    Clipboard(router, session, repaint, tracer, performer)
    DesktopRequests(router, session, repaint, tracer, performer)
    Windows(router, session, repaint, tracer, performer)
    recorder = RecorderRequests(router, session, WidgetRequests(router, session, tracer))
    return router, tracer, recorder, Ending(router, session, repaint, tracer)


async def _serve(session: Session, router: Router, tracer: Tracer, body: bytes) -> object:
    """Decode a request and serve it within its deadline. One that is refused is traced too."""

    def deadline(asked: float | None) -> Deadline:
        return Deadline(asked or session.setup.plan.timeout, renewable=not asked, now=session.services.now)

    try:
        request: Request[Any] = messages.unpack_request(body, router.kinds)
    except UsageError as refusal:
        tracer.call_begins(None)
        with deadline(None).applied():
            async with tracer.step("refused", {}):
                raise refusal from None
    tracer.call_begins(request)
    with deadline(request.timeout).applied():
        for prepare in router.before_each_call:
            await prepare(request)
        return await router.call(request)
