"""What most seats would otherwise each load, or work out, for themselves."""

import contextlib
import importlib

from ..errors import Error
from ..wayland.input.keymap import us_strokes
from ..wayland.protocols.registry import FORWARDED, SERVED
from ..wayland.wire.signatures import interface
from .toolkits import detector

_MODULES = (".assembly", ".desktop.registry", ".launch.x11", ".widgets.handlers", ".tracing.writer")


def preload() -> None:
    for name in _MODULES:
        importlib.import_module(name, __package__)
    detector.known()
    for name in FORWARDED | SERVED:
        interface(name)
    with contextlib.suppress(Error):  # each seat says what is missing
        us_strokes()
