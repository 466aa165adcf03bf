"""What only a toolkit newer than Debian 12's does, with the answers that GTK 4.24 gave."""

from unittest import mock

from seatproxy.server.toolkits.base import Signs
from seatproxy.server.toolkits.detector import detect
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.bus import Address
from seatproxy.server.widgets.atspi.methods import State
from seatproxy.server.widgets.atspi.node import Node
from seatproxy.server.widgets.reading import texts

WIDGET, LABEL = Address(":1.3", "/widget"), Address(":1.3", "/label")
GTK4 = detect(Signs(name="GTK"))


def bus_with(answers):
    return mock.Mock(ask_all=lambda calls: [answers.get(call) for call in calls])


def test_a_nameless_menu_item_is_named_by_its_labels_text():
    item = Node(WIDGET, GTK4, role="menuitem")
    answers = {
        (WIDGET, methods.RELATIONS): [(methods.LABELLED_BY, [LABEL])],
        (LABEL, methods.NAME): "",
        (LABEL, methods.text_up_to(-1)): "Export",
    }
    texts.read(bus_with(answers), [item], 100)
    assert item.name == "Export"


def test_what_an_open_expander_shows_is_read():
    states = 1 << State.VISIBLE | 1 << State.EXPANDED
    expander = Node(WIDGET, GTK4, role="button", name="Fruit Apple", states=states, child_count=1)
    GTK4.after_names(bus_with({}), [expander])
    assert expander.child_count == 1
