"""Carries out one call of a tool."""

from typing import Any, ClassVar, NamedTuple

import msgspec
from msgspec import Struct

from ...commands import report
from ...commands.base import Command, Result
from ...commands.catalog import retag
from ...commands.report import GONE
from ._apps import Apps


class Reply(NamedTuple):
    text: str
    png: str | None = None  # in base64
    failed: bool = False


class Options(Struct):
    """The arguments that many tools have beside their own."""

    app: int | None = None
    screenshot: bool = True


class Tool(Struct, forbid_unknown_fields=True):
    """A tool that only MCP has. Its name, docstring and fields are what the model reads."""

    read_only: ClassVar[bool] = False
    options: ClassVar[tuple[str, ...]] = ("app",)

    def call(self, apps: Apps, number: int | None, picture: bool) -> Reply:
        raise NotImplementedError


def options_of(kind: type[Tool] | type[Command]) -> tuple[str, ...]:
    """Return the fields of `Options` that a tool takes."""
    if issubclass(kind, Tool):
        return kind.options
    return ("app",) if kind.read_only else ("app", "screenshot")


def call(apps: Apps, kind: type[Tool] | type[Command], arguments: dict[str, Any]) -> Reply:
    shared = {name: arguments.pop(name) for name in options_of(kind) if name in arguments}
    retag(arguments)
    # Not strict: models write a whole number as 2.0 or "2".
    options = msgspec.convert(shared, Options, strict=False)
    tool: Tool | Command = msgspec.convert(arguments, kind, strict=False)
    if isinstance(tool, Tool):
        try:
            return tool.call(apps, options.app, options.screenshot)
        except GONE:
            apps.forget_exited()
            raise
    tool.check_alone()
    number, screen = apps.find(options.app)
    return reply_to(apps, number, report.perform(screen, tool, picture=options.screenshot))


def reply_to(apps: Apps, number: int, result: Result) -> Reply:
    """Put a result in words, and forget the app if it has gone."""
    lines = [apps.find(number)[1].explain(result.error)] if result.error else []
    lines += result.lines
    if result.picture:
        lines.append("screenshot: {}x{}".format(*result.picture.size))
    if isinstance(result.error, GONE) or "exited" in result.facts:
        apps.stop(number)
    png = result.picture.base64 if result.picture else None
    return Reply("\n".join(lines) or "Done.", png, failed=bool(result.error))
