"""GTK 2 and GTK 3."""

import re

from .base import Toolkit

_GTK_3_24_49 = 2417  # in its library's name. The newest that is known to take a quick click in a menu


class Gtk3(Toolkit):
    library = b"/libgtk-3."

    dialog_closing_seconds = 0.65  # its file dialog is that slow

    @property
    def menu_opening_seconds(self) -> float:
        version = re.search(rb"/libgtk-3\.so\.0\.(\d+)", self.signs.libraries)
        return 0.55 if version and int(version[1]) > _GTK_3_24_49 else 0
