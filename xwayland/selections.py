"""CLIPBOARD and PRIMARY in terms of MIME types. Text is always UTF-8 on the MIME side."""

from array import array
from contextlib import suppress
from dataclasses import dataclass, field

from Xlib import X, Xatom
from Xlib.error import XError
from Xlib.ext import xfixes

from .connection import Connection, Event
from .interface import Done, Listener, Reply, Which
from .loop import Loop
from .transfers import Downloads, Uploads

# Each best first.
_TEXT_TYPES = ("text/plain;charset=utf-8", "text/plain")
_TEXT_TARGETS = ("UTF8_STRING", "STRING", "TEXT")
_MAX_TARGETS = 256
_OWNER_CHANGES = (
    xfixes.XFixesSetSelectionOwnerNotifyMask
    | xfixes.XFixesSelectionWindowDestroyNotifyMask
    | xfixes.XFixesSelectionClientCloseNotifyMask
)


@dataclass(eq=False)
class _Ownership:
    """One owner's hold on the selection."""

    owner: int
    since: int = X.CurrentTime
    targets: dict[str, int] = field(default_factory=dict)
    """If an X client owns it: the target to ask for, by MIME type."""
    mime_types: dict[int, str] = field(default_factory=dict)
    """If we own it: the MIME type to ask for, by target."""


class Selection:
    def __init__(
        self,
        which: Which,
        x: Connection,
        loop: Loop,
        listener: Listener,
        downloads: Downloads,
        uploads: Uploads,
    ) -> None:
        self._which = which
        self._x = x
        self._loop = loop
        self._listener = listener
        self._downloads = downloads
        self._uploads = uploads
        self._atom = x.atom(which.upper())
        self._ownership = _Ownership(X.NONE)
        x.display.xfixes_query_version()
        x.display.xfixes_select_selection_input(x.own, self._atom, _OWNER_CHANGES)
        loop.on(x.display.query_extension("XFIXES").first_event, self._owner_changed)
        loop.on(X.SelectionRequest, self._requested)

    def read(self, mime_type: str, done: Reply) -> None:
        def received(kind: int, data: bytes | None) -> None:
            if data and mime_type in _TEXT_TYPES and kind in (Xatom.STRING, self._x.atom("COMPOUND_TEXT")):
                data = self._x.decode(kind, data).encode()
            done(data)

        if target := self._ownership.targets.get(mime_type):
            self._downloads.start(self._atom, target, received)
        else:
            done(None)

    def own(self, mime_types: list[str], done: Done) -> None:
        x = self._x
        # The name of an atom is Latin-1, and a MIME type is ASCII.
        offered = {x.atom(name): name for name in mime_types[:_MAX_TARGETS] if name.isascii() and name}
        if text := next((name for name in _TEXT_TYPES if name in mime_types), None):
            offered = {x.atom(target): text for target in _TEXT_TARGETS} | offered
        # An app that has given it up may have taken it again by now, and would lose what it has selected.
        if offered or self._ownership.owner != X.NONE:
            self._ownership = _Ownership(x.own if offered else X.NONE, x.now(), mime_types=offered)
            x.window(self._ownership.owner).set_selection_owner(self._atom, self._ownership.since)
            x.sync()
        done()

    def _owner_changed(self, event: Event) -> None:
        if event.send_event or event.sub_code > xfixes.XFixesSelectionClientCloseNotify:
            return
        if event.selection != self._atom:
            return
        if event.sub_code != xfixes.XFixesSetSelectionOwnerNotify:
            self._downloads.abandon(self._atom)
        owner = _id(event.owner)
        # If it has changed hands again, perhaps to ours, the event for that is still to come.
        if owner == self._x.own or owner != _id(self._x.display.get_selection_owner(self._atom)):
            return
        previous = self._ownership
        ownership = self._ownership = _Ownership(owner)
        if owner != X.NONE:
            targets = self._x.atom("TARGETS")
            self._downloads.start(self._atom, targets, lambda _, data: self._announce(ownership, data))
        elif previous.owner != X.NONE:
            self._listener.selection_taken(self._which, [])

    def _announce(self, ownership: _Ownership, data: bytes | None) -> None:
        if ownership is not self._ownership:
            return
        # An owner too simple to list its targets has text, if anything.
        offered = self._names(data) if data else {"STRING": Xatom.STRING}
        if text := next(
            (name for name in ("UTF8_STRING", _TEXT_TYPES[0], *_TEXT_TARGETS) if name in offered), None
        ):
            ownership.targets = dict.fromkeys(_TEXT_TYPES, offered[text])
        for name, atom in offered.items():
            if "/" in name:
                ownership.targets.setdefault(name, atom)
        self._listener.selection_taken(self._which, list(ownership.targets))

    def _names(self, atoms: bytes) -> dict[str, int]:
        names = {}
        for atom in array("I", atoms[: 4 * min(len(atoms) // 4, _MAX_TARGETS)]):
            with suppress(XError, UnicodeError):
                name = self._x.display.get_atom_name(atom)
                if isinstance(name, str) and name.isascii() and name.isprintable() and len(name) < 256:
                    names[name] = atom
        return names

    def _requested(self, request: Event) -> None:
        if request.selection != self._atom or not _id(request.requestor):
            return
        x, ownership = self._x, self._ownership
        about = [x.atom("TARGETS"), x.atom("TIMESTAMP")]
        if ownership.owner != x.own:
            self._uploads.refuse(request)
        elif request.target == about[0]:
            self._uploads.send_numbers(request, Xatom.ATOM, [*about, *ownership.mime_types])
        elif request.target == about[1]:
            self._uploads.send_numbers(request, Xatom.INTEGER, [ownership.since])
        elif mime_type := ownership.mime_types.get(request.target):
            self._listener.selection_requested(
                self._which, mime_type, lambda data: self._loop.post(lambda: self._answer(request, data))
            )
        else:
            self._uploads.refuse(request)

    def _answer(self, request: Event, data: bytes | None) -> None:
        if data is None:
            self._uploads.refuse(request)
        elif request.target == Xatom.STRING:
            self._uploads.send(
                request, Xatom.STRING, data.decode(errors="replace").encode("latin-1", "replace")
            )
        elif request.target == self._x.atom("TEXT"):
            self._uploads.send(request, self._x.atom("UTF8_STRING"), data)
        else:
            self._uploads.send(request, request.target, data)


def _id(window: Event) -> int:
    """Return a window's id. python-xlib gives "no window" as a plain 0 in some places."""
    return window if isinstance(window, int) else int(window.id)
