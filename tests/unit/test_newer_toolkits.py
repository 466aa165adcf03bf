"""What only a toolkit newer than Debian 12's does, with the answers that GTK 4.24 gave."""

from unittest import mock

from jeepney import HeaderFields, MessageType

from seatproxy.server.desktop.announcements import Announcements
from seatproxy.server.widgets.atspi import atspi, roles, texts, toolkits
from seatproxy.server.widgets.atspi.atspi import State
from seatproxy.server.widgets.atspi.calls import Address
from seatproxy.server.widgets.atspi.facts import Facts
from seatproxy.server.widgets.atspi.node import Node

WIDGET, LABEL = Address(":1.3", "/widget"), Address(":1.3", "/label")


def bus_with(answers):
    return mock.Mock(known={}, ask_all=lambda calls: [answers.get(call) for call in calls])


def test_the_registry_signals_with_the_signatures_of_the_real_one():
    connection = mock.Mock(unique_name=":1.0")
    announcements = Announcements(connection)
    announcements.collect()
    announcements.listeners_for(":1.3")  # which has missed the news, so it is taken back
    sent = [call.args[0].header for call in connection.send.call_args_list]
    signals = [header.fields for header in sent if header.message_type is MessageType.signal]
    assert {(fields[HeaderFields.member], fields[HeaderFields.signature]) for fields in signals} == {
        ("EventListenerRegistered", "ssas"),
        ("EventListenerDeregistered", "ss"),
    }


def test_a_nameless_menu_item_is_named_by_its_labels_text():
    item = Node(WIDGET, toolkits.GTK4, role="menuitem")
    answers = {
        (WIDGET, atspi.RELATIONS): [(atspi.LABELLED_BY, [LABEL])],
        (LABEL, atspi.NAME): "",
        (LABEL, atspi.text_up_to(-1)): "Export",
    }
    texts.read(bus_with(answers), [item])
    assert item.name == "Export"


def test_what_an_open_expander_shows_is_read():
    answers = {
        (WIDGET, atspi.STATE): [1 << State.VISIBLE | 1 << State.EXPANDED, 0],
        (WIDGET, atspi.ROLE): roles.PUSH_BUTTON,
        (WIDGET, atspi.extents(atspi.WINDOW)): (0, 323, 460, 32),
        (WIDGET, atspi.NAME): "Fruit Apple",
        (WIDGET, atspi.CHILD_COUNT): 1,
    }
    (expander,) = Facts(bus_with(answers)).describe([Node(WIDGET, toolkits.GTK4)])
    assert expander.child_count == 1
