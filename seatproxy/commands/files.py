"""The command that answers a file dialog."""

from typing import Annotated

from msgspec import Meta

from .base import Command, Result
from .screen import Screen


class ChooseFiles(Command):
    """Answer an open, save or folder dialog, and confirm it. It may be about to show."""

    paths: Annotated[list[str], Meta(min_length=1, description="Absolute paths.")]

    def run(self, screen: Screen) -> Result:
        screen.app.choose_files(self.paths, timeout=screen.timeout(len(self.paths) + 1))
        return Result({"chosen": self.paths})
