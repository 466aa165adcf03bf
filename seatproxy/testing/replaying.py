"""The pytest plugin under which `seatproxy.replay` runs a new recording.

Nobody asked for this run, so it must not do again what the person did to their files or over the network.
The app gets a sandbox, and only reads the folders that its command needs.
"""

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from ..client.app import App
from ..client.config import Command, LaunchConfig, Sandbox
from ..errors import Error
from ..replay import VERDICT_FILE, Verdict
from .launcher import Launcher
from .screenshots import ScreenshotAssertion

_SYSTEM = ("/usr", "/etc", "/opt", "/nix/store", "/gnu/store")  # which every sandbox sees
_LONGEST_ERROR = 1500
_DIFFERED_UNDER_ROOT = pytest.StashKey[bool]()


@pytest.fixture
def launch(launch: Launcher, tmp_path: Path) -> Callable[..., App]:
    def confined(command: Command, **options: Any) -> App:
        config = LaunchConfig(command, **options)
        if config.home not in (None, tmp_path):
            pytest.skip(f"it would change the home that it was recorded with, {config.home}.")
        own = config.sandbox if isinstance(config.sandbox, Sandbox) else Sandbox()
        # An app that was confined while it was recorded sees no more now.
        shares = set(map(Path, (*own.read_only, *own.writable)) if config.sandbox else _needed(config))
        shares = {each for each in shares if not _is_in(each, (*_SYSTEM, tmp_path))}
        for share in shares:
            if Path.home().is_relative_to(share):
                pytest.skip(f"the app would need all of {share}.")
            if way_out := next(_sockets_and_pipes(share), None):
                pytest.skip(f"the app could reach another program through {way_out}.")
        sandbox = Sandbox(read_only=sorted(shares), writable=[tmp_path], home_at=own.home_at)
        try:
            return launch(dataclasses.replace(config, sandbox=sandbox))
        except Error as error:
            pytest.skip(f"the app did not start in a sandbox.\n{error!s:.{_LONGEST_ERROR}}")

    return confined


@pytest.fixture
def assert_screenshot(
    assert_screenshot: ScreenshotAssertion, request: pytest.FixtureRequest
) -> Callable[..., None]:
    def compared(*arguments: Any, **options: Any) -> None:
        try:
            assert_screenshot(*arguments, **options)
        except AssertionError as error:
            if os.geteuid():  # the other lines name pictures that end with this run
                raise AssertionError(str(error).partition("\n")[0]) from None
            request.node.stash[_DIFFERED_UNDER_ROOT] = True

    return compared


def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    if call.when != "call":
        return
    if not (failure := call.excinfo) and _DIFFERED_UNDER_ROOT in item.stash:
        verdict = Verdict(
            "skipped",
            "The test ran to its end when it was replayed headless, but a screenshot could not be checked. "
            "It differed, and the app may look different there, where it is not root. Run pytest to be sure.",
        )
    elif not failure:
        verdict = Verdict("passed", "The test passed when it was replayed headless.")
    elif failure.errisinstance(pytest.skip.Exception):
        verdict = Verdict.skipped(str(failure.value))
    else:
        line = next((each.lineno + 1 for each in failure.traceback if each.path == item.path), 1)
        statement = item.path.read_text("utf-8").split("\n")[line - 1].strip()
        who = "" if os.geteuid() else "was not root, "
        verdict = Verdict(
            "failed",
            f"The test failed at line {line} when it was replayed headless: {statement}\n"
            f"{failure.typename}: {failure.value!s:.{_LONGEST_ERROR}}\n"
            f"There the app {who}had no network and could change none of your files. Run pytest for a trace.",
        )
    verdict.message = verdict.message.encode(errors="replace").decode()
    item.path.with_name(VERDICT_FILE).write_bytes(msgspec.json.encode(verdict))


def _needed(config: LaunchConfig) -> Iterator[Path]:
    """Yield the working folder, and the folders of the program and of the files that the command names."""
    cwd = Path(config.cwd or ".").resolve()
    if config.cwd:
        yield cwd
    program, *arguments = (os.fspath(word) for word in config.command)
    for word in (shutil.which(program) or program, *(each.partition("=")[2] or each for each in arguments)):
        named = Path(os.path.normpath(cwd / word))
        if not (word and os.path.exists(named)) or _is_in(named.parent, _SYSTEM):
            continue
        for path in (named, named.resolve()):
            folder = path if path.is_dir() else path.parent
            folder = folder.parent if folder.name == "bin" else folder  # its libraries lie beside that
            is_too_much = Path.home().is_relative_to(folder) or len(folder.parts) <= 2
            yield path if is_too_much else folder


def _is_in(path: Path, folders: tuple[str | Path, ...]) -> bool:
    return any(path.resolve().is_relative_to(each) for each in folders)


def _sockets_and_pipes(path: Path) -> Iterator[Path]:
    """Yield what is neither a file, a folder nor a link. Such a thing works even if it is read-only."""
    if not path.is_dir():
        yield from [path] if path.exists() and not path.is_file() else []
    elif os.access(path, os.R_OK | os.X_OK):
        for entry in list(os.scandir(path)):
            if not (entry.is_symlink() or entry.is_file()):
                yield from _sockets_and_pipes(Path(entry))
