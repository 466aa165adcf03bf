"""Takes the turn from the person, so that nothing of theirs is lost and nothing more counts as theirs."""

from collections.abc import Sequence

import trio

from ...errors import Error
from ...wayland.input.selection import Copied, Selection
from ..core.waits import deadline
from ..session import Session

_SAVE_BOUND = 2.0  # an app may never answer for some type
_FINISHING_SECONDS = 0.15  # a browser pastes or copies some time after it has read the key
_FINISHING_SECONDS_IF_BUSY = 1.0  # and on a loaded machine later still
_LOOK_SECONDS = 0.01


async def take_turn(session: Session) -> None:
    """Return once the app has read that it is the agent's turn.

    The person's input is then delayed. The caller lets it through again, with `Person.resume`.
    """
    agent, person = session.proxy.agent, session.proxy.person
    person.delay()
    while not agent.has_the_app_to_itself:
        if session.seat.person.buttons:
            person.resume()
            await wait_for_the_persons_buttons(session)
            person.delay()
        await let_the_app_finish(session)
        await save_the_persons_copies(session, session.seat.selections)
        agent.take_turn()
        await session.answered(session.seat.after_handover)
        await session.barrier()
        person.delay()  # again, as a slow app may have outlasted the delay
        if not agent.has_the_app_to_itself and not deadline().remaining:
            raise Error(f"The person has kept using the window for {deadline().seconds:g} s.")


async def wait_for_the_persons_buttons(session: Session) -> None:
    if not await session.waits.until(lambda: not session.seat.person.buttons, deadline().remaining):
        raise Error(f"The person has held a mouse button down in the window for {deadline().seconds:g} s.")


async def let_the_app_finish(session: Session) -> None:
    """If the person has only just pressed something, give the app time to do that with their clipboard."""
    person, now = session.proxy.person, session.services.now
    if session.seat.turn is not session.seat.person or person.last_used is None:
        return
    await session.barrier()
    await session.waits.pause(max(0.0, person.last_used + _FINISHING_SECONDS - now()))
    end = person.last_used + _FINISHING_SECONDS_IF_BUSY
    while now() < end and (await trio.to_thread.run_sync(session.setup.children.app_workload)).runnable:
        await session.waits.pause(_LOOK_SECONDS)


async def save_the_persons_copies(session: Session, selections: Sequence[Selection]) -> None:
    """What they copied in the app must be safe with us before the app is told to drop it."""
    for selection in selections:
        if (copied := selection.owned_by_other_than(session.seat.agent)) and not copied.saving:
            await save(session, copied)


async def save(session: Session, copied: Copied) -> None:
    """Read every type of what was copied into the proxy."""
    copied.save()
    await session.barrier()
    await session.waits.until(lambda: copied.saved, _SAVE_BOUND)
