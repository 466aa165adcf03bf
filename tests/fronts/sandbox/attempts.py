"""What a program tries, in a sandbox or outside. `attempts.py OUTPUT NAME ARGUMENT...` writes the outcome."""

import ctypes
import errno
import json
import os
import socket
import subprocess
import sys
from pathlib import Path


def read(path):
    return Path(path).read_text()


def write(path):
    Path(path).write_text("written")
    return True


def listing(path):
    return sorted(os.listdir(path))


def connect(address):
    """A port, a path, or an abstract name after an @."""
    with socket.socket(socket.AF_INET if address.isdigit() else socket.AF_UNIX) as peer:
        peer.connect(("127.0.0.1", int(address)) if address.isdigit() else address.replace("@", "\0", 1))
    return True


def rename(source, target):
    os.rename(source, target)
    return True


def run(*command):
    return subprocess.run(command, capture_output=True, text=True).returncode


def listen(address):
    """Leaves a process behind that listens on a port or an abstract name."""
    if address.isdigit():
        listener = socket.create_server(("127.0.0.1", int(address)))
    else:
        (listener := socket.socket(socket.AF_UNIX)).bind(address.replace("@", "\0", 1))
        listener.listen()
    subprocess.Popen(["sleep", "300"], pass_fds=[listener.fileno()])
    return listener.getsockname()[1] if address.isdigit() else True


def families():
    """Those that the filter lets through to the kernel, which objects to the flags before anything else."""
    libc = ctypes.CDLL(None, use_errno=True)
    return [
        family
        for family in range(64)
        if libc.socket(family, 1 << 30, 0) < 0 and ctypes.get_errno() == errno.EINVAL
    ]


def new_socket(family, kind, protocol):
    """Whether it blocks, and whether it is inherited."""
    libc = ctypes.CDLL(None, use_errno=True)
    if (fd := libc.socket(int(family), int(kind), int(protocol))) < 0:
        raise OSError(ctypes.get_errno(), "socket")
    return [os.get_blocking(fd), os.get_inheritable(fd)]


def signal(pid):
    os.kill(int(pid), 0)
    return True


def commands():
    return [Path(f"/proc/{pid}/comm").read_text().strip() for pid in os.listdir("/proc") if pid.isdigit()]


def variables():
    """Of every process that can be seen."""
    return "".join(path.read_text() for path in Path("/proc").glob("[0-9]*/environ"))


def descriptors():
    return [fd for fd in range(3, 256) if os.path.exists(f"/proc/self/fd/{fd}")]


def privileges():
    status = dict(line.split(":\t", 1) for line in read("/proc/self/status").splitlines() if ":\t" in line)
    return {name: int(status[name], 16) for name in ("CapPrm", "CapBnd", "NoNewPrivs", "Seccomp")}


def writable(*paths):
    return [path for path in paths if os.access(path, os.W_OK)]


def read_only_mounts(*paths):
    return [path for path in paths if os.statvfs(path).f_flag & os.ST_RDONLY]


def shared_memory(key):
    return ctypes.CDLL(None).shmget(int(key), 0, 0) >= 0


def own_keyring():
    libc = ctypes.CDLL(None, use_errno=True)
    keyctl = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"keyctl")
    if libc.syscall(keyctl, 0, -1, 1) < 0:  # make a keyring for this thread
        raise OSError(ctypes.get_errno(), "keyctl")
    return True


if __name__ == "__main__":
    output, (name, *arguments) = sys.argv[1], json.loads(sys.argv[2])
    try:
        outcome = globals()[name](*arguments)
    except OSError as error:
        outcome = errno.errorcode[error.errno]
    Path(output).write_text(json.dumps(outcome))
