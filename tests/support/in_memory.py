"""The protocol core between a client and a fake compositor, with no socket or clock."""

import os
from collections import defaultdict

import seatproxy.wayland.protocols  # noqa: F401  (which registers the protocols)
from seatproxy.linux.calls import memfd_create
from seatproxy.wayland.protocols.connection import Connection, Proxy
from seatproxy.wayland.protocols.registry import FORWARDED, SERVED
from seatproxy.wayland.wire.fd import Fd
from seatproxy.wayland.wire.signatures import interface
from tests.support.codec import Inbox, encode
from tests.support.raw_client import Object, RawClient


class Services:
    def __init__(self):
        self.time, self.timers = 0.0, []

    def now(self):
        return self.time

    def after(self, seconds, done):
        self.timers.append((self.time + seconds, done))

    def pass_time(self, seconds):
        self.time += seconds
        for timer in [timer for timer in self.timers if timer[0] <= self.time]:
            self.timers.remove(timer)
            timer[1]()

    def after_it_has_run(self, pid, done):
        done()

    def memory_file(self, data):
        fd = Fd(memfd_create("fake"))
        os.write(fd.number, data)
        return fd

    def collect(self, done):
        return self.memory_file(b"")

    def deliver(self, fd, data):
        pass


def drain(side):
    while (taken := side.take())[0]:
        yield taken


class FakeHost:
    """Has a seat, configures every window, and insists that a request names only objects it knows."""

    def __init__(self, connection):
        self.objects = {1: "wl_display"}
        self.ids = defaultdict(list)  # by interface, oldest first
        self.requests = []
        self.serial = 1_000_000  # far from any that the proxy invents
        self._connection = connection
        self._inbox = Inbox()

    def emit(self, object_id, name, *args):
        message = interface(self.objects[object_id]).event[name]
        self._connection.receive_from_host(*encode(object_id, message, args))

    def next_serial(self):
        self.serial += 1
        return self.serial

    def serve(self):
        for data, fds in drain(self._connection.host):
            for target, message, args in self._inbox.feed(data, fds, self._look_up):
                self.requests.append((message.name, args))
                for index, is_new, _, name in message.references:
                    if is_new:
                        assert args[index] not in self.objects
                        self.objects[args[index]] = name or args[1]
                        self.ids[name or args[1]].append(args[index])
                        self._introduce(args[index], target, message)
                    else:
                        assert not args[index] or self.objects[args[index]] == name
                if message.destroys:
                    self._delete(target)

    def _introduce(self, new, maker, message):
        match self.objects[new]:
            case "wl_registry":
                for number, (name, version) in enumerate((FORWARDED | SERVED).items()):
                    self.emit(new, "global", number, name, version)
            case "wl_callback" if message.name == "sync":
                self.emit(new, "done", 0)
                self._delete(new)
            case "wl_seat":
                self.emit(new, "capabilities", 3)
            case "xdg_toplevel" | "xdg_popup":
                self.emit(maker, "configure", self.next_serial())

    def _delete(self, object_id):
        del self.objects[object_id]
        self.emit(1, "delete_id", object_id)

    def _look_up(self, object_id, opcode):
        return object_id, interface(self.objects[object_id]).requests[opcode]


class WiredClient(RawClient):
    connect = Connection

    def __init__(self, shared=None):
        self.proxy = shared or Proxy(Services())
        self.connection = self.connect(self.proxy, lambda: None)
        self.host = FakeHost(self.connection)
        self.greet()

    def __exit__(self, *_):
        self.connection.close()

    def send(self, data, fds=()):
        self.connection.receive_from_client(data, fds)

    def read(self):
        self.host.serve()
        for data, fds in drain(self.connection.client):
            self.handle(data, fds)

    def _look_up(self, object_id, opcode):
        if object_id not in self.objects:  # the proxy made it, so it is an offer
            offer = self.objects[object_id] = Object.__new__(Object)
            offer.client, offer.id, offer.interface = self, object_id, interface("wl_data_offer")
        return super()._look_up(object_id, opcode)
