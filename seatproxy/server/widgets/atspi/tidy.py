"""Removes what only lays widgets out or repeats their names, so that one form reads alike in all toolkits."""

import re

from . import roles, toolkits
from .atspi import State
from .node import Node

_CLASS_NAME = re.compile(r"(Gtk|Adw)[A-Z]\w+")  # GTK 4's name for a widget that has none
_MORE_ROWS = "cut: more rows are out of view. Scroll to reach them"
_UNDESCRIBED = "the app does not describe what this shows. Use locator(ocr=...) or locator(image=...)"
_DECORATION = {"group", "img", "text"}


def tidy(toplevels: list[Node]) -> list[Node]:
    for node in toplevels:
        for view in filter(_is_a_custom_view, node.descendants()):
            view.role, view.note = "canvas", _UNDESCRIBED
        tidy_below(node)
    # Chromium keeps nameless windows in reserve, each with an empty page.
    return [
        top
        for top in toplevels
        if top.name or top.note or not all(each.extents.empty for each in top.children)
    ]


def is_blank(name: str) -> bool:
    return not name or bool(_CLASS_NAME.fullmatch(name))


def tidy_below(node: Node) -> None:
    node.name = "" if is_blank(node.name) else " ".join(node.name.split())
    if node.parent and node.number in roles.CHOOSERS:
        node.role = "group"
    kept: list[Node] = []
    for child in node.children:
        tidy_below(child)
        if not _says_nothing(child):
            kept.append(child)
        # What is in Firefox's hidden toolbar, and in LibreOffice's spare menu bar, claims to show.
        elif child.role not in ("toolbar", "menubar"):
            kept += child.children
            node.note = node.note or child.note
            if child.role in roles.ITEMS and node.role not in roles.ITEMS and not node.note:
                node.note = _MORE_ROWS
    if _lists_only_rows_in_view(node, kept):
        node.note = node.note or _MORE_ROWS
    if node.role in roles.NAMED_BY_CONTENT:
        content = " ".join(
            dict.fromkeys(each.name for each in kept if each.role in ("text", "cell") and each.name)
        )
        # GTK 4 may say a button's label twice, and calls every tab of a notebook "Tab".
        if node.name in ("", f"{content} {content}") or (
            content and (node.role, node.name) == ("tab", "Tab")
        ):
            node.name = content
        if node.role == "button" and node.has(State.EXPANDED) and kept and node.name == content:
            node.name = kept[0].name  # an expander keeps its name when it shows what it holds
        if node.role == "cell" and node.toolkit is toolkits.OFFICE and node.value is None:
            node.value = "\n".join(each.name for each in kept if each.role in ("text", "heading"))
    if node.role == "spinbutton" and node.toolkit is toolkits.SWING and len(kept) == 1:
        (entry,), kept = kept, []  # which is what takes text and has the focus
        node.address, node.states, node.value = entry.address, entry.states, entry.value
    if node.role == "button" and kept and kept[0].role == "button":  # GTK 4's menu button wraps the real one
        kept[0].name = kept[0].name or node.name
        node.role, node.name = "group", ""
    if node.role == "group" and len(kept) == 1 and kept[0].stands_for and not kept[0].name:
        kept[0].name, node.name = node.name, ""  # LibreOffice's toolbars name what holds a combo box
    if node.role == "combobox":
        if node.stands_for:
            node.value = next((each.value for each in kept if each.role == "textbox"), None)
        if node.value is None:
            node.value = next((each.name for each in node.descendants() if each.has(State.SELECTED)), None)
        if node.value is None and node.toolkit is toolkits.GTK4:  # Adwaita shows its choice as a list of one
            lists = (each.children for each in kept if each.role == "list")
            node.value = next((items[0].name for items in lists if len(items) == 1), None)
        if node.toolkit.is_browser:  # which keep a closed list, and Firefox has the open one elsewhere
            kept = [child for child in kept if child.role != "menu" or _is_open(child)]
    node.children = [child for child in kept if child.note or not _repeats(child, node)]
    for child in node.children:
        child.parent = node


def _is_a_custom_view(node: Node) -> bool:
    """Such as Thunar's icons or Gnumeric's sheet: it scrolls and takes keys, yet claims to hold nothing."""
    is_bare = node.number == roles.PANEL and not node.child_count and not node.bounds.empty
    if not (is_bare and node.has(State.FOCUSABLE) and node.parent):
        return False
    beside = (each for sibling in node.parent.children for each in (sibling, *sibling.children))
    is_in_a_pane = node.parent.number in (roles.SCROLL_PANE, roles.DIRECTORY_PANE)
    return is_in_a_pane or any(each.role == "scrollbar" for each in beside)


def _says_nothing(node: Node) -> bool:
    if node.number == roles.PARAGRAPH and node.toolkit is toolkits.OFFICE:
        return not (node.name or node.has(State.FOCUSED))
    if node.role in ("scrollbar", "separator") or (node.role in _DECORATION and not node.name):
        return True
    takes_no_room = node.extents.empty and node.showing and node.role != "document"
    return takes_no_room and (not node.children or node.role in ("tab", "toolbar", "menubar"))


def _lists_only_rows_in_view(node: Node, rows: list[Node]) -> bool:
    """Newer GTK 4 does, and the only sign of others is a row that sticks out."""
    if not (rows and node.toolkit is toolkits.GTK4 and node.role in roles.COLLECTIONS):
        return False
    return rows[0].extents.y < node.extents.y or rows[-1].extents.bottom > node.extents.bottom


def _is_open(menu: Node) -> bool:
    return bool(menu.children and menu.parent and menu.parent.has(State.EXPANDED))


def _repeats(child: Node, parent: Node) -> bool:
    if child.role not in ("text", parent.role) or child.children or child.role in roles.FIELDS:
        return False
    if child.number == roles.STATIC:
        return child.name in (parent.own_words or parent.name) or parent.role in roles.WITH_TEXT
    return (
        child.name == parent.name
        and parent.role not in ("window", "dialog")
        and child.role in ("text", "cell")
    )
