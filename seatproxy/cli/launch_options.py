"""The options that several of the commands that start an app share."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from .common import TEXT


def read_size(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,9})x(\d{1,9})", text)):
        raise click.BadParameter(f"{text!r} is not a size. Write it like 800x600.")
    return int(found[1]), int(found[2])


size_option = click.option(
    "--size", metavar="WxH", callback=read_size, help="The window's size, such as 800x600."
)
transport_option = click.option(
    "--transport",
    type=click.Choice(["auto", "wayland", "xwayland"]),
    default="auto",
    help="How the app reaches the seat.  [default: auto]",
)
keyring_option = click.option("--keyring", is_flag=True, help="Give the app a keyring of its own.")
open_links_option = click.option(
    "--open-links", is_flag=True, help="Open links in a browser on the seat, besides recording them."
)
display_option = functools.partial(
    click.option,
    "--display",
    type=click.Choice(["auto", "desktop", "headless"]),
    help="auto, the default, is the Wayland desktop, or headless without one. desktop also takes an X11 one.",
)
window_option = functools.partial(click.option, "--window", type=TEXT, metavar="TITLE")

_SANDBOX_OPTIONS = (
    click.option(
        "--sandbox",
        is_flag=True,
        help="Confine the app: a read-only system, a home and /tmp of its own, and no network.",
    ),
    click.option("--network", is_flag=True, help="Give the sandbox this machine's network."),
    click.option("--read-only", multiple=True, metavar="PATH", help="Show the sandbox this folder or file."),
    click.option("--writable", multiple=True, metavar="PATH", help="The same, and let it be changed."),
)


def sandbox_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the sandbox's options to a command, which gets them as one argument, `sandbox`."""

    @functools.wraps(command)
    def with_sandbox(
        sandbox: bool, network: bool, read_only: tuple[str, ...], writable: tuple[str, ...], **others: Any
    ) -> None:
        from ..client.config import Sandbox

        if not sandbox and (network or read_only or writable):
            raise click.UsageError("--network, --read-only and --writable limit nothing without --sandbox.")
        command(
            sandbox=sandbox and Sandbox(network=network, read_only=read_only, writable=writable), **others
        )

    return functools.reduce(lambda inner, option: option(inner), reversed(_SANDBOX_OPTIONS), with_sandbox)
