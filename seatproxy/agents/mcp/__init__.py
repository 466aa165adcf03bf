"""An MCP server on stdio, through which a model launches and drives apps."""

from collections.abc import Sequence

from ...client.config import LaunchOptions, Sandbox
from ...errors import UsageError
from .._extras import importing

__all__ = ["serve"]


def serve(
    programs: Sequence[str],
    *,
    allow_any: bool = False,
    trace: str | None = None,
    seats: Sequence[str] = (),
    attach: Sequence[str] = (),
    sandbox: bool | Sandbox = False,
    home: str | None = None,
    size: tuple[int, int] | None = None,
    keyring: bool = False,
    open_links: bool = False,
) -> None:
    """Serve until stdin closes, then end every app that was launched.

    Each of `programs` is a whole command line, such as "foot -e htop". The model can start those and
    add nothing to them, unless `allow_any` lets it run any command. `trace` is a folder to record runs in.
    `seats` names running seats, which the model is given as apps 1, 2 and so on. `sandbox` confines
    each app that the model launches, and the model cannot change it. The other options are as for `launch`.
    `attach` has the titles of the open windows that the model may attach to.
    """
    from .._programs import Programs

    if isinstance(seats, str):
        raise UsageError(f"seats must be a list of names, such as [{seats!r}].")
    if not (programs or allow_any or seats or attach):
        raise UsageError(
            "Name the programs that the model may launch, or pass --allow-any, --seat or --attach."
        )
    allowed = Programs(programs, allow_any, attach)
    with importing("mcp"):
        from ._server import run
    options: LaunchOptions = {"trace": trace, "sandbox": sandbox, "home": home, "size": size}
    run(allowed, {**options, "keyring": keyring, "open_links": open_links}, seats)
