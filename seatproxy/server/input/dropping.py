"""Dropping files on the app, as from a file manager."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import NotDelivered
from ...wayland.input.file_drop import FileDrop
from ...wayland.protocols.connection import Connection
from ...wayland.scene.windows import shell_at, window_of
from ..confine import flatpak
from ..core.waits import deadline
from ..session import Session
from ..toolkits import detector

# A target answers one motion with its verdict on the one before, and a browser asks another process.
_HOVERS = 4
_HOVER_SECONDS = 0.05
_REFUSAL_SECONDS = 2.0
_FINISH_SECONDS = 1.0


async def drop(session: Session, paths: Sequence[str], x: float, y: float) -> None:
    agent, layer = session.proxy.agent, (await session.layout()).layer_at(x, y)
    refusal = f"{session.name} did not take the files at ({x:g}, {y:g})"
    shell = shell_at(layer.surface, x, y) if layer else None
    window = window_of(shell.surface) if shell else None
    if not layer or not window:
        raise NotDelivered(f"{refusal}: none of its windows is there.")
    if blocker := session.scene.blocker_of(window):
        raise NotDelivered(f"{refusal}: the dialog {blocker.title!r} blocks that window.")
    flatpak.check_sees(window.pid, paths)
    uri_list = "".join(f"{Path(path).as_uri()}\r\n" for path in paths).encode()
    link = layer.surface.resource.link
    assert isinstance(link, Connection)
    agent.take_turn()
    agent.move(x, y)
    await session.barrier()
    files = link.hold_files_over(layer.surface, layer.to_surface(x, y), uri_list)
    accepted = False
    try:
        accepted = await _hover(session, link, files)
    finally:
        files.end(release=accepted)
        agent.aim()
    if not accepted:
        raise NotDelivered(f"{refusal}: nothing there accepts files.")
    await session.answered(link.ping)
    await session.waits.until(lambda: files.read or files.taken is not None, deadline().remaining)
    # An app that asks a question about the files says nothing until it has the answer.
    await session.waits.until(lambda: files.taken is not None, _FINISH_SECONDS)
    if not files.read or (files.taken is False and detector.of_process(window.pid).tells_refused_drops):
        raise NotDelivered(f"{refusal}: it turned them down once they were dropped.")


async def _hover(session: Session, link: Connection, files: FileDrop) -> bool:
    """Returns whether the app would take them."""
    give_up = session.services.now() + min(_REFUSAL_SECONDS, deadline().remaining)
    hovers = 0
    while files.taken is None:
        files.hover()
        await session.answered(link.ping)
        await session.waits.pause(_HOVER_SECONDS)
        hovers += 1
        if hovers >= _HOVERS and (files.accepted or session.services.now() > give_up):
            return files.accepted
    return False
