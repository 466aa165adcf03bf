"""What the seat expects of a well-behaved app. A toolkit's module overrides where its toolkit departs."""

from typing import NamedTuple


class Signs(NamedTuple):
    """What is known of an app when its toolkit is picked."""

    libraries: bytes = b""
    """The paths of the files that its process has loaded."""


class Toolkit:
    library: bytes | None = None
    """Part of the path of a file that each app of this toolkit loads."""
    rank = 0
    """Of the toolkits that an app has loaded, it is written in the one with the highest rank."""

    def __init__(self, signs: Signs) -> None:
        self.signs = signs

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return cls.library is not None and cls.library in signs.libraries

    # The pace of input

    dialog_closing_seconds = 0.3
    """How long after a key a dialog may still close. A button that a key presses acts up to 250 ms later."""
    one_key_at_a_time = False
    """The app loses keys that arrive together."""
    drops_queued_keys = False
    """The app reads keys in one thread, and throws away those that wait too long for another."""
    takes_committed_text = True
    """Text that is sent by the text input protocol keeps its place among the keys."""
    tells_refused_drops = True
    """When the app says that it refused dropped files, it has."""

    @property
    def menu_opening_seconds(self) -> float:
        """For how long after the press that opened it a menu ignores a click."""
        return 0

    def as_keys(self, text: str) -> str:
        """The characters to send as keys, so that the app receives `text`."""
        return text
