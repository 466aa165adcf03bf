"""Calls over AT-SPI that are never answered, with a stand-in for the app at the other end of a socket."""

import socket
import threading

import pytest
from jeepney import HeaderFields, Parser, new_method_return

from seatproxy.errors import AppHung
from seatproxy.server.widgets.atspi import bus as bus_module
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.bus import Address, Bus, Connection
from seatproxy.server.widgets.atspi.shortcuts import Shortcuts

GOOD, MUTE, PAGE = Address(":1.1", "/good"), Address(":1.1", "/mute"), Address(":1.2", "/mute")


def serve(app):
    parser = Parser()
    while data := app.recv(1 << 16):
        for call in parser.feed(data):
            if call.header.fields[HeaderFields.path] != "/mute":
                app.sendall(new_method_return(call, "u", (7,)).serialise(serial=1))


@pytest.fixture
def bus(monkeypatch):
    ours, app = socket.socketpair()
    monkeypatch.setattr(bus_module.dbus, "authenticated", lambda *_: ours)
    monkeypatch.setattr(bus_module, "_STALL_SECONDS", 0.1)
    (thread := threading.Thread(target=serve, args=(app,))).start()
    with app:
        yield Bus("", 0.3, direct=True)
        ours.close()
        thread.join()


def roles_of(bus, *widgets):
    return bus.ask_all([(each, methods.ROLE) for each in widgets])


def test_a_call_that_the_app_passes_over_counts_as_an_error(bus):
    assert roles_of(bus, GOOD, MUTE, GOOD) == [7, None, 7]
    assert bus.failed == {MUTE}


def test_an_embedded_tree_that_stalls_does_not_hold_up_its_window(bus):
    bus.guests = frozenset({PAGE.owner})
    assert roles_of(bus, GOOD, *[PAGE] * 1000, GOOD) == [7, *[None] * 1000, 7]
    assert bus.failed == {PAGE}
    assert roles_of(bus, PAGE._replace(path="/good")) == [None]


def test_an_app_that_answers_nothing_more_is_hung(bus):
    with pytest.raises(AppHung):
        roles_of(bus, GOOD, MUTE)


def test_calls_go_through_the_bus_once_an_app_has_closed_its_own_socket(bus, monkeypatch):
    ours, app = socket.socketpair()
    monkeypatch.setattr(bus_module.dbus, "authenticated", lambda *_: ours)
    bus.shortcuts[GOOD.owner] = Connection("", 0.3)
    app.close()
    assert (roles_of(bus, GOOD), bus.shortcuts) == ([7], {})


def test_the_socket_of_an_app_that_has_gone_is_not_kept(bus, monkeypatch):
    ours, app = socket.socketpair()
    monkeypatch.setattr(bus_module.dbus, "authenticated", lambda *_: ours)
    with (shortcuts := Shortcuts()).lent_to(bus):
        bus.shortcuts[PAGE.owner] = Connection("", 0.3)
    with shortcuts.lent_to(bus):
        assert list(bus.shortcuts) == [PAGE.owner]
    app.close()
    with shortcuts.lent_to(bus):
        assert (bus.shortcuts, ours.fileno()) == ({}, -1)
