"""The options that ask for a sandbox, for each command that starts apps."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS = (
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

    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), with_sandbox)
