"""GTK's file dialog, in every version. It is also the portal's, and that of the browsers and LibreOffice."""

import os
from collections.abc import Iterator, Sequence

from ...errors import NotDelivered
from ...geometry import Rect
from .file_dialog import Controls, FileDialog, fields

_ROW_MARGIN = 4  # pixels of a row's edge, in which its focus ring is drawn
_BUTTON_INSET = 24  # logical pixels from the dialog's corner, to a point in the button there
_CHECKING_SECONDS = 0.2  # it enables its button 150 ms after its field has changed
_SCROLL_BAR = 24  # pixels at a row's end, over which one may lie
_SHORTEST_CUT_NAME = 30  # characters that the list is taken to show of a long name


class GtkFileDialog(FileDialog):
    def is_recognised(self) -> bool:
        return self._is_gtk2 or super().is_recognised()

    @property
    def _is_gtk2(self) -> bool:
        """GTK 2 gives it no role of its own, so it is known by the English names of its lists."""
        return {each.name for each in self.widgets if each.role == "table"} >= {"Places", "Files"}

    def passes_on_missing_files(self) -> bool:
        """Only a dialog for saving has a field with a label."""
        if not self.root:
            return not self.window.title.startswith(("Save", "Export"))
        labels = {each.name for each in self.widgets if each.role == "text"}
        return not any(field.name in labels for field in fields(self.widgets))

    def focus_field(self, controls: Controls) -> None:
        """Ctrl+L hides the field if it had the focus already. A slash then shows it again."""
        controls.press("ctrl+l", "slash")

    def choose(self, controls: Controls, path: str) -> None:
        # Among the recent files, GTK 2 has no field, and GTK 3 leaves its button off for a folder.
        if self._is_gtk2 or os.path.isdir(path):
            controls.press("alt+Home")
            controls.settle()
        self.focus_field(controls)
        controls.put(path)
        controls.settle(after=_CHECKING_SECONDS)
        self.confirm(controls)

    def confirm_selection(self, controls: Controls) -> None:
        self.confirm(controls)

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
                    y = controls.place.in_frame.y + offset // (3 * row.width) + row.height // 2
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


class BrowsersFileDialog(GtkFileDialog):
    """Firefox's is an ordinary one. Chromium's has no tree, no parent, and Cancel as its default button."""

    def is_recognised(self) -> bool:
        title = self.window.title  # that of a browser's own window has a dash
        is_chromiums = title.startswith(("Open ", "Save ", "Select ")) and " - " not in title
        return (is_chromiums and not self.root) or super().is_recognised()

    def confirm(self, controls: Controls) -> None:
        """With no tree, click the button at the right: in the title bar, or on X11 at the bottom."""
        if self.root:
            return super().confirm(controls)
        place = controls.place
        area, inset = place.in_frame, _BUTTON_INSET * place.in_frame.width / place.geometry.width
        controls.click((area.right - inset, area.bottom - inset if place.scales_itself else area.y + inset))


def _pages(controls: Controls, row: Rect) -> Iterator[bytes]:
    """Yield the pixels above and below that row, for each page of the list. The selection stays as it is."""
    column, seen = (
        row._replace(y=controls.place.in_frame.y, height=controls.place.in_frame.height),
        list[bytes](),
    )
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
