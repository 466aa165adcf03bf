"""A private mouse, keyboard and screenshot for one Linux desktop app."""

import importlib.util
from typing import TYPE_CHECKING

if not importlib.util.find_spec("._pixels", __name__):
    raise ImportError(
        f"seatproxy's C extension has not been built in {__path__[0]}. "
        "Install it, and do not import from a bare clone: pip install [--editable] /path/to/seatproxy"
    )

from .errors import (
    AlreadyRunning,
    AmbiguousMatch,
    AppExited,
    AppHung,
    CompositorError,
    Error,
    ExpectationFailed,
    MissingProgram,
    NoMatch,
    NotDelivered,
    NoWindow,
    OutsideFrame,
    Refused,
    SeatClosed,
    StaleRef,
    Timeout,
    UnknownKey,
    UsageError,
)
from .geometry import Rect

if TYPE_CHECKING:
    from . import actions, aio
    from .client.app import App
    from .client.attaching import attach, attachable
    from .client.cells import CellText
    from .client.commands import Process
    from .client.config import LaunchConfig, Sandbox, Transport
    from .client.desktop import Notification, TrayItem
    from .client.expect import expect
    from .client.frame import Frame
    from .client.launch import Seat, launch
    from .client.locator import Locator, Outcome
    from .client.named import connect
    from .client.window import Window
    from .protocol.attaching import OpenWindow
    from .protocol.audit import Finding

__all__ = [
    "AlreadyRunning",
    "AmbiguousMatch",
    "App",
    "AppExited",
    "AppHung",
    "CellText",
    "CompositorError",
    "Error",
    "ExpectationFailed",
    "Finding",
    "Frame",
    "LaunchConfig",
    "Locator",
    "MissingProgram",
    "NoMatch",
    "NoWindow",
    "NotDelivered",
    "Notification",
    "OpenWindow",
    "Outcome",
    "OutsideFrame",
    "Process",
    "Rect",
    "Refused",
    "Sandbox",
    "Seat",
    "SeatClosed",
    "StaleRef",
    "Timeout",
    "Transport",
    "TrayItem",
    "UnknownKey",
    "UsageError",
    "Window",
    "actions",
    "aio",
    "attach",
    "attachable",
    "connect",
    "expect",
    "launch",
]

# Loaded on first use: the seat process and the pytest plugin import this package and need none of it.
_MODULE_OF = {
    "App": "client.app",
    "Finding": "protocol.audit",
    "CellText": "client.cells",
    "Frame": "client.frame",
    "LaunchConfig": "client.config",
    "Locator": "client.locator",
    "Notification": "client.desktop",
    "Outcome": "client.locator",
    "Process": "client.commands",
    "Sandbox": "client.config",
    "Seat": "client.launch",
    "Transport": "client.config",
    "TrayItem": "client.desktop",
    "Window": "client.window",
    "OpenWindow": "protocol.attaching",
    "attach": "client.attaching",
    "attachable": "client.attaching",
    "connect": "client.named",
    "expect": "client.expect",
    "launch": "client.launch",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in _MODULE_OF:
            return getattr(importlib.import_module(f".{_MODULE_OF[name]}", __name__), name)
        if name in __all__:
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
