"""Judges an action's claims by the pixels. Each function returns a verdict, and why."""

import enum

from .screen import changed, plain, read, shows

_ROW = 15  # pixels above and below the pointer, in which the words of a one-line widget lie
_SHOW_THEIR_NAMES = ("button", "checkbox", "radio", "switch", "menu", "menuitem", "tab", "listitem")


class Verdict(enum.StrEnum):
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"  # the pixels say nothing either way
    SUSPECT = "suspect"
    FAILED = "failed"  # the call raised


def of_press(before, after, widget, point):
    """Judge whether the pointer was on the widget: its name is drawn there, or what is there answered."""
    if point is None:
        return Verdict.UNCONFIRMED, "the trace has no point"
    if not widget.bounds.grown(2).contains(*point):
        if shows(after, widget.bounds._replace(y=point[1] - _ROW, height=2 * _ROW), widget.name):
            return Verdict.CONFIRMED, "it was scrolled, and its name is drawn under the pointer"
        return Verdict.SUSPECT, f"pressed at {point}, outside where it was"
    area = widget.bounds
    if area.height < 3 * _ROW:
        area = area.intersection(area._replace(y=point[1] - _ROW, height=2 * _ROW))
    is_named = widget.role in _SHOW_THEIR_NAMES and widget.name
    if is_named and shows(before, area, widget.name):
        return Verdict.CONFIRMED, "its name is drawn under the pointer"
    words = read(before, area) if is_named else []
    if others := [word.text for word in plain(words) if word.text.lower() not in widget.name.lower()]:
        return Verdict.SUSPECT, f"under the pointer is {' '.join(others)!r}"
    if widget.role != "combobox" and before.size == after.size and changed(before, after).empty:
        return Verdict.SUSPECT, "its name is not drawn there, and nothing changed"
    return Verdict.UNCONFIRMED, "it draws no name"


def of_text(before, after, widget, text):
    """Judge whether the widget now shows the text."""
    if shows(after, widget.bounds, text):
        return Verdict.CONFIRMED, "it shows the text"
    if changed(before, after, widget.bounds).empty:
        return Verdict.SUSPECT, f"it looks as it did, and not like {text!r}"
    # A frame, an arrow or a caret can spoil the reading, so leave those out.
    inner = widget.bounds.grown(-3)
    for area in (
        inner,
        inner._replace(width=max(inner.width - 24, 1)),
        changed(before, after, inner).grown(2),
    ):
        if shows(after, area, text):
            return Verdict.CONFIRMED, "it shows the text"
    return Verdict.SUSPECT, f"{text!r} is not read in it"


def of_look(before, after, widget):
    """Judge whether the widget looks different. The pointer and the focus should be the same in both."""
    if changed(before, after, widget.bounds).empty:
        return Verdict.SUSPECT, "it looks as it did"
    return Verdict.CONFIRMED, "it looks different"


def of_sighting(before, word, point):
    """Judge whether the pointer was on that word, or on the same word in another place."""
    if point:
        around = word.bounds._replace(
            x=point[0] - word.bounds.width // 2, y=point[1] - word.bounds.height // 2
        )
        if word.bounds.grown(2).contains(*point) or shows(before, around.grown(6), word.text):
            return Verdict.CONFIRMED, "the word is under the pointer"
    return Verdict.SUSPECT, f"pressed at {point}, where the word was not read"
