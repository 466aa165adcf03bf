"""Relays a compositor, and configures its floating windows as niri does with `prefer-no-csd`.

Each is called tiled, and is told the size that it has drawn last.
"""

import contextlib
import dataclasses
import os
import socket
import struct
import threading

_TILED = struct.pack("4I", 5, 6, 7, 8)
_BIND, _GET_XDG_SURFACE, _GET_TOPLEVEL, _SET_GEOMETRY = 0, 2, 1, 3
_CONFIGURE = 0


@contextlib.contextmanager
def calling_every_window_tiled(host, folder):
    def accept():
        with contextlib.suppress(OSError):
            while True:
                client, _ = listener.accept()
                (server := socket.socket(socket.AF_UNIX)).connect(str(host.socket))
                windows = _Windows()
                for ends in (client, server, windows.note_request), (server, client, windows.change_event):
                    threading.Thread(target=_relay, args=ends, daemon=True).start()

    with socket.create_server(str(folder / "tiled"), family=socket.AF_UNIX) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield dataclasses.replace(host, socket=folder / "tiled")
        listener.shutdown(socket.SHUT_RDWR)


class _Windows:
    def __init__(self):
        self.bases, self.sizes, self.surface_of = set(), {}, {}

    def note_request(self, target, opcode, body):
        if opcode == _BIND and body[8:20] == b"xdg_wm_base\0":
            self.bases.add(struct.unpack("I", body[-4:])[0])
        elif target in self.bases and opcode == _GET_XDG_SURFACE:
            self.sizes[struct.unpack_from("I", body)[0]] = bytes(8)
        elif target in self.sizes and opcode == _GET_TOPLEVEL:
            self.surface_of[struct.unpack("I", body)[0]] = target
        elif target in self.sizes and opcode == _SET_GEOMETRY:
            self.sizes[target] = body[8:]
        return body

    def change_event(self, target, opcode, body):
        if target in self.surface_of and opcode == _CONFIGURE:
            states = body[12:] + _TILED
            return self.sizes[self.surface_of[target]] + struct.pack("I", len(states)) + states
        return body


def _relay(source, sink, change):
    data, fds = b"", []
    with source, contextlib.suppress(OSError):
        while (received := socket.recv_fds(source, 4096, 28))[0]:
            data, fds = data + received[0], fds + received[1]
            while len(data) >= 8 and len(data) >= (header := struct.unpack_from("IHH", data))[2]:
                target, opcode, length = header
                body, data = change(target, opcode, data[8:length]), data[length:]
                socket.send_fds(sink, [struct.pack("IHH", target, opcode, len(body) + 8) + body], fds)
                while fds:
                    os.close(fds.pop())
        sink.shutdown(socket.SHUT_RDWR)
