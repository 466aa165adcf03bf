"""The tree as text: all of it, or only the part that was asked for."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...protocol.locators import Words
from ...protocol.widgets import Excerpt, Tree
from . import aiming, brief, outline, patterns
from .atspi import roles
from .atspi.methods import State
from .atspi.node import Node, flattened
from .changes import Changes
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .sight import Sighting

_OFFERED = ("menuitem", *roles.ITEMS)  # a popup that has these is no tooltip
_SHARED_WIDTH = 160  # characters, past which no more widgets join a line


class _Line(NamedTuple):
    depth: int
    content: Node | str
    mark: str = ""
    """In a list of changes, "+ ", "- " or "~ "."""
    was: str = ""


def of_app(reader: Reader, request: Tree) -> str:
    """Outline the frame, and keep what was read for the next request for changes."""
    snapshot, excerpt = reader.tree(), request.excerpt
    aside = {each.id for each in snapshot.scene.windows} - {each.window_id for each in snapshot.scene.places}
    changes = Changes(reader.shared.last_look, snapshot.nodes, aside)
    reader.shared.last_look = changes.now
    in_front = _in_front(snapshot) if request.front else []
    roots = in_front or snapshot.toplevels
    if request.changed:
        return _render(reader, _changed(roots, changes, excerpt), excerpt)
    if in_front:
        remarks = [each for root in roots for each in snapshot.remarks_on_pixels(root.bounds)]
    else:
        remarks = snapshot.remarks()
    return _render(reader, _outline(roots, list(dict.fromkeys(remarks)), excerpt), excerpt)


def of_widget(reader: Reader, snapshot: Snapshot, target: Node | Sighting, excerpt: Excerpt) -> str:
    if isinstance(target, Sighting):
        return outline.sighted(target)
    return _render(reader, _outline([target], snapshot.remarks_on_pixels(target.bounds), excerpt), excerpt)


def of_nodes(reader: Reader, nodes: list[Node]) -> str:
    return _render(reader, _outline(nodes, (), Excerpt()), Excerpt())


def _in_front(snapshot: Snapshot) -> list[Node]:
    """Return the open menus and lists, or else the dialog in front. Empty if there is neither."""
    top = snapshot.scene.places[-1:]
    if top and top[0] in snapshot.bare_windows:
        return []  # the whole tree's note tells of it
    offering = [n.projection.place for n in snapshot.nodes if n.is_in_popup and n.role in _OFFERED]
    in_menus = [
        node
        for node in snapshot.nodes
        if (node.is_in_popup and (place := node.projection.place) and (place.is_menu or place in offering))
        or (node.role == "menu" and (node in snapshot.overlays or _is_open_box(node.parent)))
    ]
    if inside := set(in_menus):
        return [node for node in in_menus if inside.isdisjoint(list(node.lineage())[1:])]
    dialogs = [node for node in snapshot.overlays if node.role in roles.DIALOGS]
    active = [window.id for window in snapshot.scene.windows if window.active]
    windows = [
        node
        for node in snapshot.toplevels[1:]
        if (place := node.projection.place) and not place.is_popup
        if node.has(State.MODAL) or place.window_id in active  # a palette may only float over the work
    ]
    return [node for node in (*windows, *dialogs) if not aiming.behind_modal(snapshot, node)][-1:]


def _is_open_box(node: Node | None) -> bool:
    return bool(node and node.role == "combobox" and node.has(State.EXPANDED))


def _rows(roots: list[Node], excerpt: Excerpt, *, whole: bool = False) -> list[_Line]:
    rows = outline.rows(roots, whole=whole, inside=brief.children if excerpt.brief else None)
    return [_Line(*row) for row in rows]


def _outline(roots: list[Node], remarks: Sequence[str], excerpt: Excerpt) -> list[_Line]:
    if not excerpt.find:
        return [*_rows(roots, excerpt), *(_Line(0, remark) for remark in remarks)]
    # What was not read may hold a match.
    gaps = [(f"{n.role} {outline.quoted(n.name)}", n.gap.note) for n in flattened(roots) if n.gap]
    if found := _found(_rows(roots, excerpt, whole=True), excerpt.find):
        unread = ", ".join(dict.fromkeys(title for title, _ in gaps))
        return [*found, _Line(0, f"only part was read of {unread}")] if gaps else found
    notes = f"nothing that was read matches {excerpt.find!r}", *map(": ".join, gaps), *remarks
    return [_Line(0, note) for note in notes]


def _found(lines: list[_Line], wanted: Words) -> list[_Line]:
    """Keep the widgets that match, the field after a label that does, and the named ones that hold those."""
    nodes = [line.content for line in lines if isinstance(line.content, Node)]
    kept = {node for node in nodes if _matches(node, wanted)}
    kept |= {b for a, b in itertools.pairwise(nodes) if a in kept and a.role == "text" and _is_bare_field(b)}
    kept |= {each for node in kept for each in node.lineage() if each.name or each.role in roles.ITEMS}
    kept &= set(nodes)
    return [_Line(len(kept.intersection(node.lineage())) - 1, node) for node in nodes if node in kept]


def _is_bare_field(node: Node) -> bool:
    return not node.name and node.role in (*roles.FIELDS, *roles.TOGGLES)


def _matches(node: Node, wanted: Words) -> bool:
    texts = node.name, node.value, None if node.name else node.description
    return Words(node.role) == wanted or any(text and _is_in(wanted, text) for text in texts)


def _changed(roots: list[Node], changes: Changes, excerpt: Excerpt) -> list[_Line]:
    """List the changes, with those of the window in front first, as a limit cuts off the end."""
    lines: list[_Line] = []
    for root in reversed(roots):
        listed = {n.content for n in _rows([root], excerpt, whole=bool(excerpt.find))}
        new = changes.new & listed
        for node in _in_order(root, excerpt):
            if excerpt.find and not _matches(node, excerpt.find):
                continue
            if node in new:
                lines.append(_Line(len(new.intersection(node.lineage())) - 1, node, "+ "))
            elif node in changes.was:
                lines.append(_Line(0, node, "~ ", changes.was[node]))
        if not excerpt.find and (unlisted := changes.new.intersection(_in_order(root, excerpt)) - new):
            lines.append(_Line(0, f"{len(unlisted):,} more offscreen", "+ "))
    windows, widgets = (
        [_Line(0, title, "- ") for title in titles if not excerpt.find or _is_in(excerpt.find, title)]
        for titles in changes.gone()
    )
    return [*windows, *lines, *widgets]


def _is_in(wanted: Words, text: str) -> bool:
    if wanted.flags is None:
        wanted, text = Words(wanted.source.casefold()), text.casefold()
    return patterns.found_in(wanted, text)


def _in_order(node: Node, excerpt: Excerpt) -> Iterator[Node]:
    yield node
    for child in brief.children(node) if excerpt.brief else node.children:
        yield from _in_order(child, excerpt)


def _render(reader: Reader, lines: list[_Line], excerpt: Excerpt) -> str:
    refs = reader.shared.refs.assign(line.content for line in lines if isinstance(line.content, Node))
    texts = list((_brief_texts if excerpt.brief else _full_texts)(lines, refs))
    if excerpt.limit is not None and len(texts) > excerpt.limit:
        texts[excerpt.limit :] = [f"... {len(texts) - excerpt.limit:,} more lines"]
    return "\n".join(texts)


def _full_texts(lines: Iterable[_Line], refs: dict[Node, str]) -> Iterator[str]:
    for depth, content, mark, was in lines:
        text = outline.line(content, refs[content]) if isinstance(content, Node) else _note(content, mark)
        yield f"{mark}{'  ' * depth}{text}{was and f' (was {was})'}"


def _brief_texts(lines: list[_Line], refs: dict[Node, str]) -> Iterator[str]:
    """Yield brief lines. Neighbours of one role that hold nothing share a line, which names the role once."""
    shared = ""
    for index, (depth, content, mark, was) in enumerate(lines):
        start = mark + " " * depth
        if isinstance(content, str):
            text = start + _note(content if mark else brief.note(content), mark)
        else:
            words = brief.line(content, refs[content]) + (was and f" (was {was})")
            if shared and len(shared) + len(words) < _SHARED_WIDTH and _joins(lines, index):
                shared += f", {words}"
                continue
            text = f"{start}{content.role}{'' if words.startswith('=') else ' '}{words}"
        if shared:
            yield shared
        shared = text
    if shared:
        yield shared


def _joins(lines: list[_Line], index: int) -> bool:
    """Return whether that line may go on at the end of the one before it."""
    before, line = lines[index - 1], lines[index]
    first, second = before.content, line.content
    if isinstance(first, str) or isinstance(second, str):
        return False
    holds_more = any(after.depth > line.depth for after in lines[index + 1 : index + 2])
    starts_a_row = second.role == "cell" and second.whole.x < first.whole.x
    is_alike = (before.depth, before.mark, first.role) == (line.depth, line.mark, second.role)
    return is_alike and not (holds_more or starts_a_row)


def _note(text: str, mark: str) -> str:
    return text if mark else f"... {text}"
