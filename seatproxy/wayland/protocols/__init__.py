"""Connections, the allowlist of globals, and a module for each protocol that we intercept. Does no I/O."""

# Each of these registers its classes when it is imported.
from . import (  # noqa: F401
    compositor,
    data_device,
    output,
    pointer_constraints,
    registry,
    seat,
    shm,
    text_input,
    window_hints,
    xdg_shell,
)
