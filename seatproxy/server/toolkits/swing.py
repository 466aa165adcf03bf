"""Java's Swing and AWT."""

import array

from .base import Toolkit


class Swing(Toolkit):
    library = b"/libawt_xawt.so"
    rank = 2

    def as_keys(self, text: str) -> str:
        """AWT cuts a keysym to 16 bits, so it is given the two halves of a surrogate pair."""
        return "".join(map(chr, array.array("H", text.encode("utf-16"))[1:]))
