"""Unix sockets, and the addresses of buses."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

_LISTENING = b"00010000"


def is_listened_on(path: Path) -> bool:
    """Say whether a process listens on that Unix socket, without connecting to it."""
    rows = (line.split(None, 7) for line in Path("/proc/net/unix").read_bytes().splitlines())
    return any(row[3] == _LISTENING and row[7:] == [os.fsencode(path)] for row in rows)


def desktop_bus() -> str | None:
    """Return the address of the person's session bus, if there is one."""
    default = os.path.join(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    fallback = bus_address(default) if os.path.exists(default) else None
    return os.environ.get("DBUS_SESSION_BUS_ADDRESS") or fallback


@contextlib.contextmanager
def bus_address_within(address: str, folder: str, seen_as: str | None = None) -> Iterator[str | None]:
    """Give an address of the same bus that no link can redirect, or None if its socket is not in `folder`.

    Whoever gave the address may know the folder by another path, `seen_as`.
    """
    try:
        path = unquote_to_bytes(address.removeprefix("unix:path=").partition(",")[0])
        handle = os.open(
            os.path.join(folder, os.path.relpath(os.fsdecode(path), seen_as or folder)), os.O_PATH
        )
    except (OSError, ValueError):
        yield None
        return
    try:
        pinned = Path(f"/proc/self/fd/{handle}")
        yield bus_address(str(pinned)) if pinned.readlink().is_relative_to(os.path.realpath(folder)) else None
    finally:
        os.close(handle)


def bus_address(path: str) -> str:
    return f"unix:path={quote(os.fsencode(path), safe='/').replace('~', '%7e')}"
