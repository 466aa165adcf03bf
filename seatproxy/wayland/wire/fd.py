"""An owned file descriptor."""

import os


class Fd:
    """A descriptor that closes with its last reference, so a dropped message cannot leak it."""

    __slots__ = ("__weakref__", "number")

    def __init__(self, number: int) -> None:
        self.number = number

    def fileno(self) -> int:
        return self.number

    def __del__(self) -> None:
        os.close(self.number)

    def __repr__(self) -> str:
        return f"fd {self.number}"
