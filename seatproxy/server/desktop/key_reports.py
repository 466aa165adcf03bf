"""Has an app report the keys that reach its windows, as it would to a screen reader.

Qt reports each key to the AT-SPI registry while it knows of a listener, and holds the key back until the
registry has answered. A key for a window that a modal dialog blocks is dropped before that.
"""

from jeepney import DBusAddress, HeaderFields, new_signal
from jeepney.io.blocking import DBusConnection

FIRST_MARKER = 2000  # key codes from here on are on no keyboard, and the app is told to discard them

_REGISTRY = DBusAddress("/org/a11y/atspi/registry", interface="org.a11y.atspi.Registry")
_XKB_OFFSET = 8


class KeyReports:
    def __init__(self, connection: DBusConnection) -> None:
        self._connection = connection
        self._listener = connection.unique_name, "Seatproxy:Keys:"  # an event that no app sends
        self._apps: list[str] = []
        self._markers: list[int] = []

    def watch(self, apps: list[str]) -> list[int]:
        """Watch these apps and no others. Return the markers that were reported since the last call."""
        changed, self._apps = {*self._apps} ^ {*apps}, apps
        for app in changed:  # at this news it asks for the listeners again
            news = new_signal(_REGISTRY, "EventListenerDeregistered", "ss", self._listener)
            news.header.fields[HeaderFields.destination] = app
            self._connection.send(news)
        markers, self._markers = self._markers, []
        return markers

    def listeners_for(self, app: str) -> list[tuple[str, str]]:
        return [self._listener] if app in self._apps else []

    def hear(self, hardware_code: int) -> bool:
        """Note a reported key. Return whether it is a marker, which the app is then to discard."""
        key = hardware_code - _XKB_OFFSET
        if self._apps and key >= FIRST_MARKER:
            self._markers.append(key)
        return key >= FIRST_MARKER
