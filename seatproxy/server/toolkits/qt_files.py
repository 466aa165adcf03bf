"""The file dialogs of Qt Widgets, KDE and Qt Quick."""

import os
from collections.abc import Sequence

from ..widgets.atspi import roles
from ..widgets.atspi.node import Node
from .file_dialog import Controls, FileDialog, fields, in_quotes, refuse_quotes


class QtFileDialog(FileDialog):
    """No role marks it, and its words are translated. So it is known by what it is made of."""

    def is_recognised(self) -> bool:
        """It has a box with the folder's path, a box of file types, a sidebar, the files and a field."""
        return bool(self.folder() and len(_views(self.widgets)) > 1 and fields(self.widgets))

    def folder(self) -> str | None:
        boxes = [each for each in self.widgets if each.role == "combobox"]
        return boxes[0].words if len(boxes) > 1 and boxes[0].words.startswith("/") else None

    def choose(self, controls: Controls, path: str) -> None:
        refuse_quotes([path])
        super().choose(controls, path)

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        """A dialog for one file would take the first, and says nowhere that it is one.

        So go to the folder and select everything there. Only a dialog for several then fills its field.
        """
        names = in_quotes(paths)
        if not any("*" in each.words for each in self.widgets if each.role == "combobox"):
            raise self.takes_one(paths)  # it is for a folder, and would take the one that it goes to
        self.choose(controls, os.path.dirname(paths[0]))
        controls.close_completions()
        controls.press("shift+Tab", "ctrl+a")
        controls.click(fields(self.widgets)[0].bounds.center)
        if not controls.text().startswith('"'):
            raise self.takes_one(paths)
        controls.put(names)
        controls.press("Enter")


class KdeFileDialog(FileDialog):
    def is_recognised(self) -> bool:
        """The one for files has a toolbar, and two boxes to type in."""
        is_for_files = any(each.role == "toolbar" for each in self.widgets) and len(self._boxes) > 1
        is_dialog = bool(self.root and self.root.role == "dialog" and _views(self.widgets))
        return is_dialog and (is_for_files or self._is_for_a_folder)

    def choose(self, controls: Controls, path: str) -> None:
        """In the one for a folder, Enter only goes there, and OK takes the current one in place of a file."""
        refuse_quotes([path])
        if not self._is_for_a_folder:
            return super().choose(controls, path)
        if not ((ok := _button(self.widgets, "OK")) and os.path.isdir(path)):
            raise self.takes_no(path)
        super().choose(controls, path)
        if controls.is_open():
            controls.click(ok.bounds.center)

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        if self._is_for_a_folder:
            raise self.takes_one(paths)
        super().choose(controls, in_quotes(paths))  # a dialog for one file objects by itself

    @property
    def _boxes(self) -> list[Node]:
        return [each for each in fields(self.widgets) if each.parent and each.parent.role == "combobox"]

    @property
    def _is_for_a_folder(self) -> bool:
        return len(self._boxes) == 1 and self._boxes[0].words.startswith(("/", "file:"))


class QuickFileDialog(FileDialog):
    """The one that Qt 6 draws where the platform has none. It takes one file, whatever the app asks for."""

    def is_recognised(self) -> bool:
        """It shows its folder as a row of buttons, of which the first is the root."""
        is_dialog = bool(self.root and self.root.role == "dialog")
        return is_dialog and any(each.role == "button" and each.name == "/" for each in self.widgets)

    def focus_field(self, controls: Controls) -> None:
        controls.press("ctrl+l")

    def choose(self, controls: Controls, path: str) -> None:
        """A dialog for a folder takes the one that is selected. Going up from a folder selects it."""
        is_for_files = any(each.role == "combobox" for each in self.widgets)
        if is_for_files:
            return super().choose(controls, path)
        if not (_accepting(self.widgets) and os.path.isdir(path) and path != "/"):
            raise self.takes_no(path)
        super().choose(controls, path)
        super().choose(controls, os.path.dirname(path))
        if fields(controls.widgets()):  # the field may come back, and keeps the button off
            controls.press("Escape")
        if accept := _accepting(controls.widgets()):  # anew, as a long path makes the dialog wider
            controls.click(accept.bounds.center)


def _accepting(widgets: list[Node]) -> Node | None:
    return _button(widgets, "Open") or _button(widgets, "Select")


def _views(widgets: list[Node]) -> list[Node]:
    return [each for each in widgets if each.role in roles.COLLECTIONS and not each.bounds.empty]


def _button(widgets: list[Node], name: str) -> Node | None:
    return next((each for each in widgets if each.role == "button" and each.name == name), None)
