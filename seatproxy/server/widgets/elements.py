"""The tree as XML, and searches whose answers are its elements."""

import re
from collections.abc import Iterator

from lxml import etree

from ...errors import Error, NoMatch, UsageError
from ...protocol.elements import Element, FindElements
from ...protocol.locators import Ref, Steps
from . import aiming, outline, states, windows
from .atspi import roles
from .atspi.node import Node
from .matching import Target
from .reading import labels
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .reading.walk import Depth
from .search import Search
from .sight import Sighting

# By AT-SPI's numbers. It called a button a push button until 2.54.
_TAGS = """
invalid accelerator_label alert animation arrow calendar canvas check_box check_menu_item color_chooser
column_header combo_box date_editor desktop_icon desktop_frame dial dialog directory_pane drawing_area
file_chooser filler focus_traversable font_chooser frame glass_pane html_container icon image internal_frame
label layered_pane list list_item menu menu_bar menu_item option_pane page_tab page_tab_list panel
password_text popup_menu progress_bar button radio_button radio_menu_item root_pane row_header scroll_bar
scroll_pane separator slider spin_button split_pane status_bar table table_cell table_column_header
table_row_header tearoff_menu_item terminal text toggle_button tool_bar tool_tip tree tree_table unknown
viewport window extended header footer paragraph ruler application autocomplete editbar embedded entry chart
caption document_frame heading page section redundant_object form link input_method_window table_row tree_item
document_spreadsheet document_presentation document_text document_web document_email comment list_box grouping
image_map notification info_bar level_bar title_bar block_quote audio video definition article landmark log
marquee math rating timer static math_fraction math_root subscript superscript description_list
description_term description_value footnote content_deletion content_insertion mark suggestion
push_button_menu switch
""".split()  # noqa: SIM905
_STATES = ("enabled", "focused", "checked", "selected", "expanded")
# These often have the name of a control, and a click on them would do nothing.
_PASSIVE = {"window", "group", "heading", "img", "text", *roles.DIALOGS}
_TRAITS = ("id", "description", "label")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")
_PREDICATE = re.compile(r"\[[^][]*\]")


def source(reader: Reader) -> str:
    return etree.tostring(_Document(reader, reader.look(Depth.WHOLE)).root, encoding="unicode")


def find(reader: Reader, request: FindElements) -> list[Element]:
    snapshot, targets = (_by_steps if request.xpath is None else _by_xpath)(reader, request)

    def is_less_likely(target: Target) -> tuple[bool, bool]:
        is_passive = request.xpath is None and isinstance(target, Node) and target.role in _PASSIVE
        return bool(aiming.behind_modal(snapshot, target)), is_passive

    return _elements(reader, targets if request.every else [min(targets, key=is_less_likely)])


def _by_steps(reader: Reader, request: FindElements) -> tuple[Snapshot, list[Target]]:
    search = windows.search_for(reader, request.steps)
    for matches in search.looks(request.seconds):
        if matches.targets:
            break
        search.refuse_stale_ref(matches)
    if request.every:
        matches = search.all()
    elif not matches.targets:
        raise NoMatch(f"Nothing matched {search} within {request.seconds:g} s.{search.candidates(matches)}")
    return matches.snapshot, matches.targets


def _by_xpath(reader: Reader, request: FindElements) -> tuple[Snapshot, list[Target]]:
    xpath = request.xpath or ""
    for settled in reader.ticks(request.seconds):
        snapshot = reader.look(Depth.WHOLE) if settled else reader.read(Depth.WHOLE, settled=False)
        start = _start(reader, snapshot, request.steps)
        if found := _Document(reader, snapshot).select(xpath, start):
            break
    if request.every:
        _refuse_gaps(snapshot, xpath, start)
    elif not found:
        notes = "".join(f"\nNote: {remark}." for remark in snapshot.remarks())
        raise NoMatch(f"Nothing matched {xpath!r:.200} within {request.seconds:g} s.{notes}")
    return snapshot, [*found]


def _start(reader: Reader, snapshot: Snapshot, steps: Steps) -> Node | None:
    """Return the widget from which a path starts, or None for the root."""
    if not steps:
        return None
    if not isinstance(steps[-1], Ref):
        raise UsageError("What was found by sight has no widgets inside it.")
    search = Search(reader, steps)
    search.refuse_stale_ref(matches := search.match(snapshot))
    return matches.nodes[0]


def _refuse_gaps(snapshot: Snapshot, xpath: str, start: Node | None) -> None:
    """Raise if a part of the tree that was not read could hold another match."""
    if snapshot.bare_windows or snapshot.is_loading:
        raise Error(f"The matches of {xpath!r:.200} cannot be counted: {snapshot.remarks()[-1]}.")
    path = _LITERAL.sub("", xpath)
    while _PREDICATE.search(path):
        path = _PREDICATE.sub("", path)
    tag = "" if "|" in path else re.split("[/:]", path.rstrip(") "))[-1]
    role = roles.name_of(_TAGS.index(tag)) if tag in _TAGS else None
    stays_inside = start and re.fullmatch(r"\.(//?[\w*]+)+", path)
    for node in (start, *start.descendants()) if start and stays_inside else snapshot.nodes:
        if node.gap and (role is None or node.gap.holds is None or role in node.gap.holds):
            raise Error(
                f"The matches of {xpath!r:.200} cannot be counted. In {node.role} "
                f"{outline.quoted(node.name)}: {node.gap.note}. Search from an element, starting with './/'."
            )


class _Document:
    def __init__(self, reader: Reader, snapshot: Snapshot) -> None:
        self.root = etree.Element("application")
        self._xml: dict[Node, etree._Element] = {}
        for node, element in zip(snapshot.nodes, _elements(reader, [*snapshot.nodes]), strict=True):
            attributes = {name: _as_xml(value) for name, value in element.attributes.items()}
            attributes |= {"unread": _as_xml(node.gap.note)} if node.gap else {}
            parent = self._xml.get(node.parent, self.root) if node.parent else self.root
            self._xml[node] = etree.SubElement(parent, element.tag, attributes)

    def select(self, xpath: str, start: Node | None) -> list[Node]:
        parts = _LITERAL.split(xpath)
        parts[::2] = (re.sub(r"\bpush_button\b", "button", part) for part in parts[::2])
        try:
            found = (self._xml[start] if start else self.root).xpath("".join(parts))
        except (etree.XPathError, ValueError) as error:
            raise UsageError(f"{xpath!r:.200} is not XPath 1.0: {error}.") from None
        if not (isinstance(found, list) and all(map(etree.iselement, found))):
            raise UsageError(f"{xpath!r:.200} gives something other than elements.")
        nodes = {xml: node for node, xml in self._xml.items()}
        return [nodes[xml] for xml in found if xml in nodes]


def _elements(reader: Reader, targets: list[Target]) -> list[Element]:
    nodes = [each for each in targets if isinstance(each, Node)]
    if nodes:  # a search by sight needs no bus
        labels.read(reader.bus, nodes, _TRAITS)
    refs = reader.shared.refs.assign(nodes)
    return [
        Element(outline.role_of(each), {"name": each.text, **_place(each)})
        if isinstance(each, Sighting)
        else Element(_tag(each), {"ref": refs[each], **dict(_attributes(each)), **_place(each)})
        for each in targets
    ]


def _tag(node: Node) -> str:
    return _TAGS[node.number] if 0 < node.number < len(_TAGS) else "unknown"


def _attributes(node: Node) -> Iterator[tuple[str, str]]:
    yield from {"role": node.role, "name": node.name, "description": node.description}.items()
    yield from {"accessibility-id": node.id_path or node.id, "label": node.label}.items()
    if node.value is not None:
        yield "value", node.value
    if node.is_text_cut:
        yield "cut", "true"
    for state in _STATES:
        if (holds := states.told(node, state)) is not None:
            yield state, str(holds).lower()


def _place(target: Target) -> dict[str, str]:
    box = target.whole if isinstance(target, Node) else target.bounds
    return {} if box.empty else {name: str(number) for name, number in box._asdict().items()}


def _as_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
