"""Tk, which describes no widgets."""

import os
import re
from collections.abc import Sequence

from ...protocol.windows import WindowInfo
from ..widgets.atspi.node import Node
from .base import Toolkit
from .file_dialog import Controls, FileDialog

_FOR_FILES, _FOR_A_FOLDER = "TkFDialog", "TkChooseDir"  # the classes of its dialogs' windows
_SPECIAL_IN_A_LIST = re.compile(r'[\s{}"\\]')


class Tk(Toolkit):
    library = b"/libtk"

    times_clicks = True

    def file_dialog(self, window: WindowInfo, root: Node | None) -> FileDialog:
        return _TkFileDialog(window, root)


class _TkFileDialog(FileDialog):
    def is_recognised(self) -> bool:
        return self.window.app_id in (_FOR_FILES, _FOR_A_FOLDER)

    def focus_field(self, controls: Controls) -> None:
        """It has the focus from the start. Empty it, as a paste does not replace the selection."""
        controls.press("End", "shift+Home", "BackSpace")

    def choose(self, controls: Controls, path: str) -> None:
        if self.window.app_id == _FOR_FILES:
            is_list = _SPECIAL_IN_A_LIST.search(path) and self._takes_several(controls)
            return super().choose(controls, _as_list([path]) if is_list else path)
        super().choose(controls, path)
        if os.path.isdir(path) and controls.is_open():  # the first Enter only goes to the folder
            controls.press("Enter")

    def choose_several(self, controls: Controls, paths: Sequence[str]) -> None:
        if self.window.app_id != _FOR_FILES or not self._takes_several(controls):
            raise self.takes_one(paths)
        super().choose(controls, _as_list(paths))

    def _takes_several(self, controls: Controls) -> bool:
        """Return whether the field is read as a Tcl list, by trying a text that chooses no file.

        As a list it is a folder, which empties the field, and a pattern. Else it is one pattern.
        """
        self.focus_field(controls)
        controls.put("/ *")
        controls.press("Enter", "End", "x")
        return controls.text() == "x"


def _as_list(paths: Sequence[str]) -> str:
    return " ".join(_SPECIAL_IN_A_LIST.sub(r"\\\g<0>", path) for path in paths)
