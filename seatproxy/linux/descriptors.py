"""What can only be done with a file descriptor by way of /proc."""

import os


def reopen(fd: int) -> int:
    """Open a descriptor's file again, for reading only."""
    return os.open(f"/proc/self/fd/{fd}", os.O_RDONLY)


def epolls() -> set[int]:
    """Return the epoll descriptors that this process has open."""
    with os.scandir("/proc/self/fd") as entries:
        return {int(entry.name) for entry in entries if os.readlink(entry) == "anon_inode:[eventpoll]"}
