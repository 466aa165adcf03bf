"""Which widgets have announced a change. Apps are asked to announce only while somebody collects the news."""

from jeepney import DBusAddress, HeaderFields, MatchRule, Message, message_bus, new_signal
from jeepney.io.blocking import DBusConnection

_REGISTRY = DBusAddress("/org/a11y/atspi/registry", interface="org.a11y.atspi.Registry")
_MEMBERS = ("PropertyChange", "StateChanged", "ChildrenChanged")
_MOST_UNCOLLECTED = 2000

Announcement = tuple[str, str, str]  # a widget's owner and path, and such as "StateChanged:focused"


class Announcements:
    def __init__(self, connection: DBusConnection) -> None:
        self._listeners: list[tuple[str, str]] = []
        self._connection = connection
        self._heard: list[Announcement] = []
        self._told: dict[str, bool] = {}  # of the listeners, for each app that has asked

    def listeners_for(self, app: str) -> list[tuple[str, str]]:
        """An app is told of them only once. Qt asks again at the news of each listener.

        While Qt knows of one it holds each key back until the registry has seen it, and a shortcut or a
        click then overtakes the text. Told that there is none, it stops that but goes on announcing.
        """
        if app not in self._told:
            self._told[app] = False
            if self._listeners:  # it has missed the news, which the next collection gives again
                self._listen(False)
        if self._told[app] or not self._listeners:
            return []
        self._told[app] = True
        return self._listeners

    def hear(self, signal: Message) -> None:
        fields = signal.header.fields
        if self._listeners and (member := fields[HeaderFields.member]) in _MEMBERS:
            what = f"{member}:{signal.body[0] if signal.body else ''}"
            self._heard.append((fields[HeaderFields.sender], fields[HeaderFields.path], what))
            if len(self._heard) > _MOST_UNCOLLECTED:
                self._listen(False)

    def collect(self) -> tuple[bool, list[Announcement]]:
        """Whether we have listened ever since the last collection, and what was heard."""
        listened, heard, self._heard = bool(self._listeners), self._heard, []
        if not listened:
            self._listen(True)
        return listened, heard if listened else []

    def _listen(self, on: bool) -> None:
        listeners = [(self._connection.unique_name, f"Object:{member}:") for member in _MEMBERS]
        self._listeners = listeners if on else []
        for member, listener in zip(_MEMBERS, listeners, strict=True):
            rule = MatchRule(type="signal", interface="org.a11y.atspi.Event.Object", member=member)
            self._connection.send(message_bus.AddMatch(rule) if on else message_bus.RemoveMatch(rule))
            if on:  # with the properties that are wanted, without which a newer GTK 4 crashes
                news = new_signal(_REGISTRY, "EventListenerRegistered", "ssas", (*listener, []))
            else:
                news = new_signal(_REGISTRY, "EventListenerDeregistered", "ss", listener)
            self._connection.send(news)
