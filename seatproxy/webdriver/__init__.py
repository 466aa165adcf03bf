"""A W3C WebDriver server with Appium's conventions, in which each session is a seat."""

from collections.abc import Callable, Sequence

from ..agents._extras import importing
from ..client.config import LaunchOptions
from ..errors import UsageError


def serve(
    programs: Sequence[str],
    *,
    allow_any: bool,
    port: int,
    options: LaunchOptions,
    on_listening: Callable[[str], object],
) -> None:
    """Serve until a signal comes, then end every session. `options` are those of each launch."""
    if not (programs or allow_any):
        raise UsageError("Name the programs that a session may launch, or pass --allow-any.")
    with importing("webdriver"):
        import lxml  # noqa: F401  the seats need it

        from ._capabilities import Permissions
        from ._server import run
    run(Permissions(programs, allow_any, options), port, on_listening)
