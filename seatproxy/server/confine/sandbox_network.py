"""Gives a sandbox this machine's network, and none of its abstract Unix sockets.

Those belong to a network namespace, so every sandbox has a namespace of its own. But a socket stays in the
namespace where it was made. When the app asks for an Internet socket, seccomp hands the call to the seat,
which makes the socket outside and passes it in. The app's traffic does not go through the seat.

The structures are those of seccomp_unotify(2).
"""

import contextlib
import fcntl
import os
import select
import socket
import struct
import threading

from ...linux.calls import checked, libc

_RECEIVE, _ANSWER, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_CALL = struct.Struct("QI20x3Q24x")  # its id, the thread, and the first three arguments
_RESULT = struct.Struct("QqiI")  # the id, the value, a negative errno, and flags
_DESCRIPTOR = struct.Struct("Q4xI4xI")  # the id, our descriptor, and the flags of the new one
_LET_THE_KERNEL_DO_IT = 1

# No raw or packet socket: the right to one is checked only as it is made, and the seat may be root.
_INTERNET_KINDS = (socket.SOCK_STREAM, socket.SOCK_DGRAM, socket.SOCK_SEQPACKET)


def serve(listener: int, namespace: str) -> None:
    """Answer the calls of one program and its descendants, in a thread, until all have ended.

    `namespace` is the sandbox's. A process that has made another for itself means to have no network.
    """

    def answer_all() -> None:
        calls = select.poll()
        calls.register(listener, select.POLLIN)
        while calls.poll()[0][1] & (select.POLLHUP | select.POLLNVAL) == 0:
            with contextlib.suppress(OSError):  # the caller was killed or interrupted
                _answer(listener, namespace)
        os.close(listener)

    threading.Thread(target=answer_all, daemon=True).start()


def namespace_of(pid: int) -> str:
    return os.readlink(f"/proc/{pid}/ns/net")


def _answer(listener: int, namespace: str) -> None:
    call, thread, *arguments = _CALL.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(_CALL.size)))
    family, kind, protocol = (argument & 0xFFFFFFFF for argument in arguments)
    try:
        if _is_for_the_network(family, kind, protocol) and namespace_of(thread) == namespace:
            result = _RESULT.pack(call, _pass_a_socket(listener, call, family, kind, protocol), 0, 0)
        else:
            result = _RESULT.pack(call, 0, 0, _LET_THE_KERNEL_DO_IT)
    except OSError as error:
        result = _RESULT.pack(call, 0, -(error.errno or 1), 0)
    fcntl.ioctl(listener, _ANSWER, result)


def _is_for_the_network(family: int, kind: int, protocol: int) -> bool:
    if family == socket.AF_NETLINK:  # resolvers and browsers ask it whether the machine is online
        return protocol == socket.NETLINK_ROUTE
    is_internet = family in (socket.AF_INET, socket.AF_INET6)
    return is_internet and kind & ~(socket.SOCK_CLOEXEC | socket.SOCK_NONBLOCK) in _INTERNET_KINDS


def _pass_a_socket(listener: int, call: int, family: int, kind: int, protocol: int) -> int:
    """Make a socket, and return the descriptor that the caller now has for it."""
    ours = checked(libc.socket(family, kind | socket.SOCK_CLOEXEC, protocol))
    try:
        request = bytearray(_DESCRIPTOR.pack(call, ours, kind & socket.SOCK_CLOEXEC))
        return int(fcntl.ioctl(listener, _ADD_DESCRIPTOR, request))
    finally:
        os.close(ours)  # before the caller goes on, so that its own close frees the port
