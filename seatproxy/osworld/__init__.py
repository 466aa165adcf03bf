"""OSWorld's own DesktopEnv, with a seat in the place of each virtual machine."""

import os
from typing import Any

from ._needs import Unsupported

__all__ = ["Unsupported", "desktop_env"]


def desktop_env(*, network: bool = False, trace: str | os.PathLike[str] | None = None, **options: Any) -> Any:
    """Return a DesktopEnv whose guest is a sandboxed seat. `options` are its own, such as `cache_dir`.

    `network` lets the guest reach the web. `trace` is a folder in which each guest's run is recorded.
    """
    from ._env import on_seats

    return on_seats(network, trace)(**options)
