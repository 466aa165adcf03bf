"""Keeps the app's answers from one listing of its tree to the next, and asks only what may have changed.

An answer is kept only where a change must show: it is about a plain widget that is wholly in view, in a
toolkit that answers from the widgets themselves. That widget is then repainted or announced. Fields, items
and all that is out of view can change with neither, so they are always asked for. So is all of a browser,
LibreOffice or Swing, whose answers may come later than their repaints.

Qt and GTK 4 make a few changes in silence. So nothing is kept of one that has woken, and yet has neither
drawn nor announced anything.
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import structs

from seatproxy.geometry import Rect
from seatproxy.linux import usage, workload
from seatproxy.protocol.windows import SceneInfo

from ...desktop import registry
from . import atspi, office, roles, toolkits, walk
from .atspi import State
from .calls import Address, Bus, Call, Exchange, Method
from .node import Node
from .tidy import is_blank, tidy

_PLAIN_TOOLKITS = {toolkits.GTK3, toolkits.GTK4, toolkits.QT}
_EXTENTS = {atspi.extents(atspi.WINDOW), atspi.extents(atspi.SCREEN)}
_KEPT = {atspi.STATE, atspi.ROLE, atspi.NAME, atspi.CHILD_COUNT, atspi.CHILDREN, *_EXTENTS}
_HOLD_CONTENT = {"canvas", "document", *roles.COLLECTIONS, *roles.FIELDS}
_FOCUS_NEWS = "StateChanged:focused", "StateChanged:active"
_FALLING_ASLEEP_SECONDS = 0.002
_REGISTRY = Address(registry.NAME, registry.ROOT)
# In a cache's answer, each item begins with its own path and then the app's name and root.
_ITEM = re.compile(rb"(/org/a11y/atspi/accessible/\d+)\0+.{4}:[\d.]+\0+.{4}/[\w/]+/root\0", re.DOTALL)


class _Plain(NamedTuple):
    bounds: Rect
    parent: Address | None


@dataclass
class _Reading:
    scene: SceneInfo
    toplevels: list[Node]
    exchanges: list[Exchange]
    plain: dict[Address, _Plain]  # parents first
    kept: dict[Call, Any]


class Memory:
    """For one thread at a time."""

    def __init__(self, repainted: Callable[[bool], Rect | None]) -> None:
        """`repainted` makes the request of that name."""
        self._repainted = repainted
        self._last: _Reading | None = None
        self._items: dict[tuple[str, str], bytes] = {}
        self._sleeps: list[int] = []  # of the main threads, by the end of the last reading

    def read(self, bus: Bus, scene: SceneInfo) -> list[Node]:
        """As `walk.read` and `tidy`. The nodes are those of last time if nothing has changed."""
        last, self._last = self._last, None  # an error from here on loses news of changes
        scene = structs.replace(scene, person_used_at=None)
        pids = sorted({place.pid for place in scene.places})
        has_woken = _sleeps(pids) != self._sleeps
        # The app answers after all that it has announced, and so the registry has heard that when asked.
        apps = _apps_if_plain(bus)
        by_pixels = {*apps.values()} == {toolkits.GTK4}  # which calls its whole window damaged
        if not apps or (repainted := self._repainted(by_pixels)) is None:
            return tidy(walk.read(bus, scene))
        listened, announced = bus.ask(_REGISTRY, Method(registry.NAME, registry.ANNOUNCED))
        # GTK 3 does not announce a widget's first name, but it is quick to list all that it has.
        gtk3 = {owner for owner, toolkit in apps.items() if toolkit is toolkits.GTK3}
        items, self._items = self._items, dict(item for owner in gtk3 for item in _items(bus, owner))
        in_silence = has_woken and repainted.empty and not announced and {*apps} != gtk3
        if last and listened and last.scene == scene and not in_silence:
            unlisted = {each for each in last.plain if each.owner in gtk3 and each not in self._items}
            changed = {Address(*each) for each, _ in self._items.items() - items.items()} | unlisted
            self._last = _read_again(bus, last, _doubts(last, changed, repainted, announced))
        else:
            self._last = _read(bus, scene, {})
        self._sleeps = _sleeps(pids)
        return self._last.toplevels


def _sleeps(pids: list[int]) -> list[int]:
    """How often each main thread has gone to sleep. One that has just answered us is given time to."""
    end = time.monotonic() + _FALLING_ASLEEP_SECONDS
    while time.monotonic() < end and any(
        workload.wait_of(pid, str(pid))[0] == workload.RUNNING for pid in pids
    ):
        os.sched_yield()
    return [usage.sleeps(pid, pid) for pid in pids]


def _apps_if_plain(bus: Bus) -> dict[str, toolkits.Toolkit]:
    apps = [Address(*app) for app in bus.ask(_REGISTRY, atspi.CHILDREN) or []]
    answers = bus.ask_all([(app, method) for app in apps for method in (atspi.TOOLKIT, atspi.NAME)])
    named = zip(apps, answers[::2], strict=True)
    found = {app.owner: toolkits.named(name) for app, name in named if name is not None}
    is_office = any(program in office.PROGRAMS for program in answers[1::2])
    return found if {*found.values()} <= _PLAIN_TOOLKITS and not is_office else {}


def _items(bus: Bus, owner: str) -> Iterator[tuple[tuple[str, str], bytes]]:
    """Each widget's role, name, states and number of children, as they were sent."""
    answer = bus.ask(Address(owner, atspi.CACHE_PATH), atspi.CACHED_ITEMS)
    _, *parts = _ITEM.split(answer.body if answer else b"")
    return (((owner, path.decode()), rest) for path, rest in zip(parts[::2], parts[1::2], strict=True))


def _read(bus: Bus, scene: SceneInfo, known: dict[Call, Any]) -> _Reading:
    with bus.knowing(known) as exchanges:
        toplevels = walk.read(bus, scene)
    plain, borrowed = dict(_plain_widgets(toplevels)), set(_borrowed(toplevels))
    kept = {
        call: answer
        for calls, answers in exchanges
        for call, answer in zip(calls, answers, strict=True)
        if call[0] in plain and call[1] in _KEPT and call not in borrowed
    }
    return _Reading(scene, tidy(toplevels), exchanges, plain, kept)


def _plain_widgets(nodes: list[Node], parent: Address | None = None) -> Iterator[tuple[Address, _Plain]]:
    for node in nodes:
        if node.role in _HOLD_CONTENT or (parent and parent.owner != node.address.owner):
            continue
        whole = node.whole
        if node.showing and not whole.empty and whole.intersection(node.clip) == whole:
            yield node.address, _Plain(whole, parent)
        if node.children:
            yield from _plain_widgets(node.children, node.address)


def _borrowed(toplevels: list[Node]) -> Iterator[Call]:
    """A widget silently gains and loses the name of a label, and in Qt the focus of its proxy."""
    nodes = [node for top in toplevels if top.toolkit is not toolkits.GTK3 for node in top.descendants()]
    labels = {node.name for node in nodes if node.role == "text"}
    for node in nodes:
        if node.role not in ("group", "text") and (is_blank(node.name) or node.name in labels):
            yield node.address, atspi.NAME
        if node.has(State.FOCUSED):
            yield node.address, atspi.STATE


def _doubts(
    last: _Reading, changed: set[Address], repainted: Rect, announced: list[tuple[str, str, str]]
) -> set[Call]:
    changed |= {Address(owner, path) for owner, path, _ in announced}
    if not repainted.empty:
        changed |= {each for each, (box, _) in last.plain.items() if not box.intersection(repainted).empty}
    # A state, such as being enabled, is handed down.
    restated = {Address(owner, path) for owner, path, what in announced if what.startswith("StateChanged")}
    for address, (_, parent) in last.plain.items() if restated else ():
        if parent in restated:
            restated.add(address)
    doubts = {(address, method) for address in changed | restated for method in _KEPT}
    in_qt = any(top.toolkit is toolkits.QT for top in last.toplevels)
    if in_qt and any(what in _FOCUS_NEWS for *_, what in announced):  # any widget may have it by proxy
        doubts.update((address, atspi.STATE) for address in last.plain)
    # A widget may have its name from a label elsewhere.
    renamed = {Address(owner, path) for owner, path, what in announced if what.endswith(":accessible-name")}
    for old in {last.kept.get((address, atspi.NAME)) for address in renamed}:
        names = ((each, atspi.NAME) for each in last.plain)
        doubts.update(call for call in names if not old or old in (last.kept.get(call) or ""))
    return doubts


def _read_again(bus: Bus, last: _Reading, doubts: set[Call]) -> _Reading:
    known = last.kept.copy()
    for call in doubts:
        known.pop(call, None)
    if len(known) >= len(last.kept) / 2 and _is_repeated(bus, last.exchanges, known):
        return last
    reading = _read(bus, last.scene, known)
    # GTK 4 repaints only what looks different. If one widget has moved, others may have, unseen.
    if any(top.toolkit is toolkits.GTK4 for top in reading.toplevels) and reading.plain != last.plain:
        unplaced = {call: answer for call, answer in reading.kept.items() if call[1] not in _EXTENTS}
        return _read(bus, last.scene, unplaced)
    return reading


def _is_repeated(bus: Bus, exchanges: list[Exchange], known: dict[Call, Any]) -> bool:
    """Whether a walk would be told the same again. It asks nothing that such a walk would not."""
    for calls, answers in exchanges:
        doubted = {call: answer for call, answer in zip(calls, answers, strict=True) if call not in known}
        told = dict(zip(doubted, bus.ask_all([*doubted]), strict=True))
        known |= told
        if told != doubted:
            return False
    return True
