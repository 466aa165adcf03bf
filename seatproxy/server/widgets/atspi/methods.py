"""The calls and states of AT-SPI2 that are used here."""

import enum
from typing import Any

from .bus import Address, Method

_PREFIX = "org.a11y.atspi."
SCREEN, WINDOW = 0, 1
NULL_PATH = "/org/a11y/atspi/null"
CACHE_PATH = "/org/a11y/atspi/cache"
LABEL_FOR, LABELLED_BY, FLOWS_TO, FLOWS_FROM = 1, 2, 10, 11


def _get(interface: str, name: str) -> Method:
    return Method("org.freedesktop.DBus.Properties", "Get", "ss", (_PREFIX + interface, name))


def _call(interface: str, member: str, signature: str = "", *arguments: object) -> Method:
    return Method(_PREFIX + interface, member, signature, arguments)


def _required(method: Method) -> Method:
    return method._replace(is_required=True)


NAME = _required(_get("Accessible", "Name"))
DESCRIPTION = _get("Accessible", "Description")
ID = _get("Accessible", "AccessibleId")
PARENT = _get("Accessible", "Parent")
CHILD_COUNT = _required(_get("Accessible", "ChildCount"))
ROLE = _required(_call("Accessible", "GetRole"))
STATE = _required(_call("Accessible", "GetState"))
CHILDREN = _required(_call("Accessible", "GetChildren"))
INDEX = _call("Accessible", "GetIndexInParent")
RELATIONS = _call("Accessible", "GetRelationSet")
ATTRIBUTES = _call("Accessible", "GetAttributes")
INTERFACES = _required(_call("Accessible", "GetInterfaces"))
CACHED_ITEMS = _call("Cache", "GetItems")
TOOLKIT = _get("Application", "ToolkitName")
DIRECT_ADDRESS = _call("Application", "GetApplicationBusAddress")
GRAB_FOCUS = _call("Component", "GrabFocus")
SCROLL_INTO_VIEW, SCROLL_TO_TOP = (_call("Component", "ScrollTo", "u", way) for way in (6, 2))
ACTION_COUNT = _get("Action", "NActions")
LENGTH = _required(_get("Text", "CharacterCount"))
TEXT_STYLE = _call("Text", "GetDefaultAttributes")
FIRST_CHARACTER_DRAWN = _call("Text", "GetStringAtOffset", "iu", 0, 0)
LINKED = _call("Hyperlink", "GetObject", "i", 0)
FIRST_SELECTED = _call("Selection", "GetSelectedChild", "i", 0)
NUMBER = _get("Value", "CurrentValue")
RANGE = _get("Value", "MinimumValue"), _get("Value", "MaximumValue"), NUMBER
ROW_COUNT = _get("Table", "NRows")
COLUMN_COUNT = _get("Table", "NColumns")
HAS_TEXT, HAS_ACTION, HAS_EDITING, HAS_TABLE, HAS_SELECTION, HAS_VALUE = (
    _PREFIX + name for name in ("Text", "Action", "EditableText", "Table", "Selection", "Value")
)


def address_in(answer: Any) -> Address | None:
    """Return the widget that an answer refers to. None for an error, or a reference to nothing."""
    return Address(*answer) if answer and answer[0] and answer[1] != NULL_PATH else None


def child_at(index: int) -> Method:
    return _call("Accessible", "GetChildAtIndex", "i", index)


def range_extents(start: int, end: int, origin: int) -> Method:
    return _call("Text", "GetRangeExtents", "iiu", start, end, origin)


def extents(origin: int) -> Method:
    return _call("Component", "GetExtents", "u", origin)


def contains(x: int, y: int, origin: int) -> Method:
    return _call("Component", "Contains", "iiu", x, y, origin)


def child_at_point(x: int, y: int, origin: int) -> Method:
    return _call("Component", "GetAccessibleAtPoint", "iiu", x, y, origin)


def cell_at(row: int, column: int) -> Method:
    return _required(_call("Table", "GetAccessibleAt", "ii", row, column))


def row_of(index: int) -> Method:
    return _call("Table", "GetRowAtIndex", "i", index)


def column_of(index: int) -> Method:
    return _call("Table", "GetColumnAtIndex", "i", index)


def column_header(column: int) -> Method:
    return _call("Table", "GetColumnHeader", "i", column)


def row_header(row: int) -> Method:
    return _call("Table", "GetRowHeader", "i", row)


def column_title(column: int) -> Method:
    return _call("Table", "GetColumnDescription", "i", column)


def text_up_to(end: int) -> Method:
    return _required(_call("Text", "GetText", "ii", 0, end))


def link(index: int) -> Method:
    return _call("Hypertext", "GetLink", "i", index)


def set_text(text: str) -> Method:
    return _call("EditableText", "SetTextContents", "s", text)


def set_caret(offset: int) -> Method:
    return _call("Text", "SetCaretOffset", "i", offset)


def set_number(value: float) -> Method:
    arguments = _PREFIX + "Value", "CurrentValue", ("d", value)
    return Method("org.freedesktop.DBus.Properties", "Set", "ssv", arguments)


def select_child(index: int) -> Method:
    return _call("Selection", "SelectChild", "i", index)


def action_name(index: int) -> Method:
    return _call("Action", "GetName", "i", index)


def do_action(index: int) -> Method:
    return _call("Action", "DoAction", "i", index)


class State(enum.IntEnum):
    """Each is the number of a bit."""

    ACTIVE = 1
    BUSY = 3
    CHECKED = 4
    DEFUNCT = 6
    EDITABLE = 7
    ENABLED = 8
    EXPANDABLE = 9
    EXPANDED = 10
    FOCUSABLE = 11
    FOCUSED = 12
    MODAL = 16
    MULTI_LINE = 17
    MULTISELECTABLE = 18
    PRESSED = 20
    SELECTED = 23
    SENSITIVE = 24
    SHOWING = 25
    VERTICAL = 29
    VISIBLE = 30
    INDETERMINATE = 32
    CHECKABLE = 41
    HAS_POPUP = 42
    READ_ONLY = 43


def state_bits(answer: list[int] | None) -> int:
    return sum(word << 32 * index for index, word in enumerate(answer or []))


def has_state(answer: list[int] | None, state: State) -> bool:
    return bool(state_bits(answer) >> state & 1)
