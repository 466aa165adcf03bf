"""What App, Window and Locator are made of, and how one definition of each call serves sync and async code.

A call is a plain method marked `@blocking`. In a class that also derives from `Awaited`, it becomes a
coroutine that runs the method in a thread. So a marked method must never call another.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ..errors import Error
from . import callers
from .client import Client
from .connection import Cancellation

if TYPE_CHECKING:
    from concurrent.futures import Future

P = ParamSpec("P")
T = TypeVar("T")


# What a Playwright user may write by habit, and what it is here.
_HABITS = {
    "get_by_": "locator(role, name), locator(label=...) or locator(text=...)",
    "scroll_into_view_if_needed": "scroll_into_view()",
    "input_value": "text()",
    "inner_text": "text()",
    "text_content": "text()",
    "dblclick": "click(count=2)",
    "clear": 'fill("")',
    "bounding_box": "bounds()",
}


class Handle:
    _client: Client

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            hint = next((f". Use {ours}" for theirs, ours in _HABITS.items() if name.startswith(theirs)), "")
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}{hint}")


def client_of(handle: Handle) -> Client:
    """Return a handle's client. This is a function, to keep the client out of the public API."""
    return handle._client  # noqa: SLF001


class Awaited:
    """Turns each `@blocking` method that a class inherits into a coroutine."""

    def __init_subclass__(cls) -> None:
        for base in cls.__mro__[1:]:
            for name, member in vars(base).items():
                if isinstance(member, blocking_property):
                    setattr(cls, name, property(_threaded(member.fget)))
                elif getattr(member, "blocks", False):
                    setattr(cls, name, _threaded(member))


if TYPE_CHECKING:

    class blocking(Generic[P, T]):
        def __init__(self, method: Callable[Concatenate[Any, P], T]) -> None: ...
        @overload
        def __get__(self, handle: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
        @overload
        def __get__(self, handle: object, owner: type) -> Callable[P, T]: ...
        def __get__(self, handle: object, owner: type) -> Any: ...

    class blocking_property(Generic[T]):
        def __init__(self, fget: Callable[[Any], T]) -> None:
            self.fget = fget

        @overload
        def __get__(self, handle: Awaited, owner: type) -> Awaitable[T]: ...
        @overload
        def __get__(self, handle: object, owner: type) -> T: ...
        def __get__(self, handle: object, owner: type) -> Any: ...

else:

    def blocking(method):
        method.blocks = True
        return method

    class blocking_property(property):
        pass


def _threaded(method: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    @functools.wraps(method, updated=())
    async def call(*args: Any, **kwargs: Any) -> T:
        return await in_thread(lambda: method(*args, **kwargs))

    return call


async def in_thread(call: Callable[[], T], *, cancellable: bool = True) -> T:
    """Run a call in a thread, under trio or asyncio. If cancelled, wait until the call has ended."""
    from concurrent.futures import Future

    cancellation = Cancellation()
    result: Future[T] = Future()
    places = callers.stack()

    def work() -> None:
        Cancellation.current.set(cancellation if cancellable else None)
        callers.awaited_from.set(places)
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    try:
        await _finished(result, shielded=False)
    except BaseException:
        cancellation.cancel()
        await _finished(result, shielded=True)
        with contextlib.suppress(Error):
            cancellation.undo()
        raise
    return result.result()


async def _finished(result: Future[T], shielded: bool) -> None:
    import sniffio

    if sniffio.current_async_library() == "trio":
        import trio

        done, token = trio.Event(), trio.lowlevel.current_trio_token()
        result.add_done_callback(lambda _: token.run_sync_soon(done.set))
        with trio.CancelScope(shield=shielded):
            await done.wait()
    else:
        import asyncio

        event, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(event.set)

        result.add_done_callback(wake)
        await event.wait()
