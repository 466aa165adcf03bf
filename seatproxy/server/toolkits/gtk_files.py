"""GTK's file dialog, in every version. It is also the portal's, and that of the browsers and LibreOffice."""

import itertools
import os
from collections.abc import Iterator, Sequence

from ...errors import NotDelivered
from ...geometry import Rect
from .file_dialog import Controls, FileDialog

_ROW_MARGIN = 4  # pixels of a row's edge, in which its focus ring is drawn
_SCROLL_BAR = 24  # pixels at a row's end, over which one may lie
_SHORTEST_CUT_NAME = 30  # characters that the list is taken to show of a long name


class GtkFileDialog(FileDialog):
    def passes_on_missing_files(self) -> bool:
        """Only a dialog for saving has a field with a label."""
        if not self.root:
            return not self.window.title.startswith(("Save", "Export"))
        return ("text", "textbox") not in itertools.pairwise(each.role for each in self.widgets)

    def focus_field(self, controls: Controls) -> None:
        """Ctrl+L hides the field if it had the focus already. A slash then shows it again."""
        controls.press("ctrl+l", "slash")

    def choose(self, controls: Controls, path: str) -> None:
        if os.path.isdir(path):
            controls.press("alt+Home")  # among the recent files, GTK 3 leaves its button off for a folder
            controls.settle()
        super().choose(controls, path)

    def confirm_selection(self, controls: Controls) -> None:
        controls.press("Enter")

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        """Click each file's row with Ctrl, since the field takes only one name.

        The list is in the tree of neither GTK 4.8 nor Chromium. So each row is first learnt by its pixels.
        """
        if not self.passes_on_missing_files():
            raise self.takes_one(paths)
        _refuse_names_that_look_alike(paths)
        rows = {path: self._learn_row(controls, path, paths) for path in paths}
        controls.press("ctrl+Home")
        for column in _pages(controls, next(iter(rows.values()))[0]):
            for path, (row, pixels) in list(rows.items()):
                if (offset := column.find(pixels)) >= 0:
                    y = controls.bounds.y + offset // (3 * row.width) + row.height // 2
                    controls.click((row.center[0], y), "ctrl")
                    del rows[path]
            if not rows:
                return self.confirm_selection(controls)
        raise NotDelivered(f"The dialog {self.window.title!r} does not list {min(rows)!r}. It is still open.")

    def _learn_row(self, controls: Controls, path: str, paths: Sequence[str]) -> tuple[Rect, bytes]:
        """Return the place and the pixels of a file's row.

        The dialog shows and selects a file that is dropped on it. Only one for several can then select none.
        """
        controls.drop(path)
        row = controls.changed_by("ctrl+shift+a").grown(-_ROW_MARGIN)
        if row.width <= _SCROLL_BAR or row.empty:
            raise self.takes_one(paths)
        row = row._replace(width=row.width - _SCROLL_BAR)
        return row, controls.pixels(row)


class Gtk4FileDialog(GtkFileDialog):
    def confirm_selection(self, controls: Controls) -> None:
        """Click its last button, as Enter would first select the cursor's row alone."""
        controls.click([each for each in controls.widgets() if each.role == "button"][-1].bounds.center)


def _pages(controls: Controls, row: Rect) -> Iterator[bytes]:
    """Yield the pixels above and below that row, for each page of the list. The selection stays as it is."""
    column, seen = row._replace(y=controls.bounds.y, height=controls.bounds.height), list[bytes]()
    while len(seen) < 3 or len(set(seen)) > 1:  # the first key on a page may only move the cursor
        seen = [*seen[-2:], controls.pixels(column)]
        yield seen[-1]
        controls.press("ctrl+Page_Down")


def _refuse_names_that_look_alike(paths: Sequence[str]) -> None:
    """Raise if a row may look like that of a file which is not wanted, as long names are cut short."""
    folder, wanted = os.path.dirname(paths[0]), set(map(os.path.basename, paths))
    starts = {name[:_SHORTEST_CUT_NAME] for name in wanted if len(name) > _SHORTEST_CUT_NAME}
    for other in set(os.listdir(folder)) - wanted:
        if len(other) > _SHORTEST_CUT_NAME and other[:_SHORTEST_CUT_NAME] in starts:
            raise NotDelivered(
                f"The dialog's list may show {other!r} just as one of the files to choose. "
                "Put those in a folder of their own."
            )
