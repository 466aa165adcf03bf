"""All the commands. Each is a CLI command, an MCP tool and a step of a batch."""

import functools
import operator
from typing import Any

from . import desktop, files, inputs, widgets, windows
from .base import Command

_ALL: list[type[Command]] = [
    *inputs.COMMANDS,
    *(widgets.Tree, widgets.Menu, widgets.Fill, widgets.Read, widgets.Set),
    files.ChooseFiles,
    windows.Windows,
    desktop.Desktop,
]
COMMANDS = {command.verb(): command for command in _ALL}
Step: Any = functools.reduce(operator.or_, _ALL)
"""Any of them, told apart in JSON by "type"."""


def retag(document: Any) -> None:
    """Let a batch's step that types have the "type" of its command, "type", as well as its action's."""
    steps = document.get("actions") if isinstance(document, dict) else None
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict) and step.get("type") == "type":
            step["type"] = "text"
