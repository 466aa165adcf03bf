"""How a file dialog is answered: its name field is given the whole path, and Enter is pressed.

A toolkit's module has a subclass where its dialog departs from that. widgets/choosing.py finds the dialog,
sends the input and judges the outcome.
"""

import re
from collections.abc import Sequence
from typing import Protocol

from ...actions import Point
from ...errors import NotDelivered, UsageError
from ...geometry import Rect
from ...protocol.windows import Place, WindowInfo
from ..widgets.atspi import roles
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node

_TITLE = re.compile(
    r"(open|save|export|import)\b|(choose|select|pick)\b.*\b(file|folder|directory|path)", re.IGNORECASE
)


class Controls(Protocol):
    """Acts on one dialog. Each method that sends input raises if the dialog is no longer in front."""

    @property
    def place(self) -> Place:
        """Where its window is in the frame."""

    def widgets(self) -> list[Node]:
        """Read its widgets anew, once it has finished drawing. Empty if it describes none."""

    def is_open(self) -> bool: ...

    def settle(self, after: float = 0) -> None:
        """Let `after` seconds pass, and wait until the app has finished its work and its drawing."""

    def press(self, *keys: str) -> None: ...

    def click(self, point: Point, modifiers: str = "") -> None: ...

    def close_completions(self) -> None:
        """Close the list of names that a field offers, which takes all input. A click does so too."""

    def put(self, text: str) -> None:
        """Replace the text of the field that has the focus. Raises unless the field then holds it."""

    def text(self) -> str:
        """Return the text of the field that has the focus."""

    def drop(self, path: str) -> None:
        """Drop a file on the middle of the dialog."""

    def pixels(self, area: Rect) -> bytes:
        """Return the RGB pixels of a part of the frame, with the pointer out of the way."""

    def changed_by(self, key: str) -> Rect:
        """Press a key, and return the tallest band of rows across the dialog's middle that it changes."""


class FileDialog:
    def __init__(self, window: WindowInfo, root: Node | None) -> None:
        """`root` is the dialog's widget, or None if the app does not describe it."""
        self.window, self.root = window, root
        self.widgets = list(root.descendants()) if root else []

    def is_recognised(self) -> bool:
        """Return whether this is a file dialog at all. With no tree, only its English title can tell."""
        if self.root:
            return self.root.number == roles.FILE_CHOOSER
        return self.window.parent_id is not None and bool(_TITLE.match(self.window.title))

    def folder(self) -> str | None:
        """Return the path of the folder that it shows, if it tells that."""
        return None

    def passes_on_missing_files(self) -> bool:
        """Return whether it is for opening, and yet would give the app a file that does not exist."""
        return False

    def focus_field(self, controls: Controls) -> None:
        """Give the name field the focus."""
        if (field := next(iter(fields(self.widgets)), None)) and not field.has(State.FOCUSED):
            controls.click(field.bounds.center)

    def choose(self, controls: Controls, path: str) -> None:
        self.focus_field(controls)
        controls.put(path)
        self.confirm(controls)

    def confirm(self, controls: Controls) -> None:
        controls.press("Enter")

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        """Choose files that all exist, in one folder. Raises rather than let the dialog take only one."""
        raise self.takes_one(paths)

    def takes_no(self, path: str) -> NotDelivered:
        return NotDelivered(f"The dialog {self.window.title!r} takes a folder, and not {path!r:.200}.")

    def takes_one(self, paths: Sequence[str]) -> NotDelivered:
        return NotDelivered(
            f"The dialog {self.window.title!r} does not take {len(paths)} files at once. It is still open."
        )


def fields(widgets: Sequence[Node]) -> list[Node]:
    return [each for each in widgets if each.role == "textbox" and each.editable and not each.bounds.empty]


def in_quotes(paths: Sequence[str]) -> str:
    """Return the paths as most name fields take several. They have no way to escape a quotation mark."""
    refuse_quotes(paths)
    return " ".join(f'"{path}"' for path in paths)


def refuse_quotes(paths: Sequence[str]) -> None:
    if path := next((each for each in paths if '"' in each), None):
        raise UsageError(f"This dialog would split {path!r:.200} at its quotation mark. Use another name.")
