"""A trace as one HTML page. What the run said travels as JSON, and the scripts only ever show it as text."""

import base64
import hashlib
import json
import re
import string
import zlib
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path

import msgspec

from ..errors import UsageError
from ..linux import atomic
from . import patches, reader, records

_STYLES = "look.css", "page.css"
_SCRIPTS = (
    *("elements.js", "tree-view.js"),  # which the inspector loads as modules
    *("tabs.js", "model.js", "pictures.js", "difference.js", "timeline.js", "stage.js", "panes.js"),
    *("header.js", "page.js"),
)
_MODULE_SYNTAX = re.compile(r"^import .*|^export ", re.MULTILINE)
_BLOCK_BYTES = 1 << 20
_SMALL_FILE_BYTES = 4096  # listing its pieces would cost more than sharing them saves
_SIGNATURE_BYTES, _CHUNK_FRAMING_BYTES = 8, 12


def write_page(run: Path, output: Path | None) -> Path:
    trace = reader.read(run)
    # A link is followed only where the caller named it: one inside a trace may lead anywhere.
    page = output.resolve() if output else trace.folder / "trace.html"
    output = output or page
    if page == (trace.folder / records.LOG).resolve():
        raise UsageError(f"{output} is the trace itself. Give the page another name.")
    try:
        if output.exists() and not output.is_file():  # the page would take its place
            raise UsageError(f"{output} is not a regular file. Give the name of one for the page.")
        with atomic.replacing_privately(page) as file:
            file.writelines(_page(trace))
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}. Give another output.") from None
    return output


class _Archive:
    """The run's files, in blocks of text that follow the script, so the page works before they have loaded.

    Most pictures differ from another in only a few bands, and a band that has been seen is not kept again.
    """

    def __init__(self) -> None:
        self.blocks = [bytearray()]
        self.pieces: list[tuple[int, int, int]] = []  # the block, start and end of each
        self.files: dict[str, list[int]] = {}  # the pieces of each
        self._numbers: dict[bytes, int] = {}  # of the pieces, by digest

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        self.files[name] = [self._number(piece) for piece in pieces]

    def _number(self, piece: bytes) -> int:
        number = self._numbers.setdefault(hashlib.sha256(piece).digest(), len(self.pieces))
        if number == len(self.pieces):
            if len(self.blocks[-1]) > _BLOCK_BYTES:
                self.blocks.append(bytearray())
            start = len(self.blocks[-1])
            self.blocks[-1] += base64.b64encode(piece)
            self.pieces.append((len(self.blocks) - 1, start, len(self.blocks[-1])))
        return number


def _page(trace: reader.Trace) -> Iterator[bytes | bytearray]:
    last = {entry.id: entry for entry in trace.entries if isinstance(entry, records.Outcome)}
    entries = [
        each for each in trace.entries if not isinstance(each, records.Outcome) or last[each.id] is each
    ]
    archive = _archive(trace, entries)
    data = {
        "id": trace.folder.resolve().name,
        "run": msgspec.to_builtins(trace.run),
        "entries": msgspec.to_builtins(entries),
        "unreadable": trace.unreadable_lines,
        "running": trace.is_running and not any(isinstance(each, records.End) for each in entries),
        "treeWords": _tree_words(trace),
        "files": archive.files,
        "pieces": archive.pieces,
    }
    style = _resources(*_STYLES)
    script = '"use strict";\n' + _MODULE_SYNTAX.sub("", _resources(*_SCRIPTS))
    head = string.Template(_resources("page.html")).substitute(
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
    )
    yield head.encode()
    for number, block in enumerate(archive.blocks):
        yield from (b'<script type="text/plain" id="block-%d">' % number, block, b"</script>\n")


def _archive(trace: reader.Trace, entries: list[records.Record]) -> _Archive:
    archive = _Archive()
    for entry in reversed(entries):  # the page opens at a failure, which is mostly at the end
        for view in _views(entry):
            name = view.frame if view else None
            while name and name not in archive.files and (content := trace.frame(name)):
                name = _add_picture(archive, name, content)
        if isinstance(entry, records.Tree) and (widgets := trace.widgets(entry)):
            archive.add(entry.file, [zlib.compress(widgets, 3)])
    return archive


def _tree_words(trace: reader.Trace) -> dict[str, str]:
    """Return the text by which a search finds each tree: that of its dialogs, and what is new in it.

    All of its text would make every step match, and would be most of a long run's page.
    """
    words, earlier = {}, set[str]()
    for tree in (entry for entry in trace.entries if isinstance(entry, records.Tree)):
        try:
            widgets = msgspec.json.decode(trace.widgets(tree) or b"[]", type=list[records.Widget])
        except (msgspec.DecodeError, UnicodeError):
            continue
        texts, in_dialogs, dialog_depth = set[str](), set[str](), None
        for widget in widgets:
            if dialog_depth is None or widget.depth <= dialog_depth:
                dialog_depth = widget.depth if widget.role in ("dialog", "alert") else None
            (texts if dialog_depth is None else in_dialogs).update((widget.name, widget.value))
        words[tree.file], earlier = "\n".join(sorted(in_dialogs | (texts - earlier))), texts
    return words


def _add_picture(archive: _Archive, name: str, content: bytes) -> str | None:
    """Add a picture's file, and return the name of the picture that it is drawn on, if there is one."""
    if not name.endswith(patches.SUFFIX):
        archive.add(name, _bands(content))
        return None
    try:
        recipe, pngs = patches.split(content)
    except ValueError:
        archive.add(name, [])  # which the page calls damaged
        return None
    if len(content) < _SMALL_FILE_BYTES:
        archive.add(name, [content])
    else:
        archive.add(name, [content[: content.index(b"\n") + 1], *(n for png in pngs for n in _bands(png))])
    return recipe.base


def _bands(png: bytes) -> Iterator[bytes]:
    """Cut a PNG between its chunks of pixels."""
    start, at, last_kind = 0, _SIGNATURE_BYTES, b""
    while kind := png[at + 4 : at + 8]:
        if kind == last_kind == b"IDAT":
            yield png[start:at]
            start = at
        at, last_kind = at + _CHUNK_FRAMING_BYTES + int.from_bytes(png[at : at + 4]), kind
    yield png[start:]


def _views(entry: records.Record) -> list[records.View | None]:
    match entry:
        case records.Step():
            return [entry.before]
        case records.Outcome():
            return [entry.after, entry.action, entry.failure, *entry.screenshot.values()]
        case records.Frame():
            return [entry.view]
    return []


def _resources(*names: str) -> str:
    return "\n".join(resources.files(__package__).joinpath(name).read_text("utf-8") for name in names)


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
