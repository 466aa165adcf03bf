"""Starts a keyring of the seat's own: GNOME's daemon, on files among the app's settings.

The files last as long as those settings do, since a browser deletes the logins that it cannot decrypt.
"""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping

from ...errors import Error, MissingProgram, UsageError
from ...linux import packages
from ...linux.home import config_home, data_home
from . import bus

# It is no secret. The folder's permissions protect the files. To change either would lock users out.
_PASSWORD = b"seatproxy"
_FOLDER = "seatproxy-keyring-1"
_PROGRAM = "gnome-keyring-daemon"
_LOOK_SECONDS = 0.01


def folder_in(env: Mapping[str, str]) -> str:
    """Return where the app with that environment has its keyring, or would have it."""
    return f"{data_home(env)}/{_FOLDER}"


def check(env: Mapping[str, str]) -> None:
    """Raise if the app with that environment cannot have a keyring."""
    if not shutil.which(_PROGRAM):
        raise MissingProgram(f"keyring=True needs {_PROGRAM} ({packages.advice('gnome-keyring')}).")
    for folder_of in (config_home, data_home):
        if os.path.realpath(folder_of(env)) == os.path.realpath(folder_of(os.environ)):
            raise UsageError(
                f"The app would have your own {folder_of(env)}, and would leave data there that your keyring "
                "cannot decrypt. Give it another home, or leave out keyring=True."
            )


def start(
    spawn: Callable[..., subprocess.Popen[bytes]], env: Mapping[str, str], address: str, timeout: float
) -> None:
    """Return once the keyring is on the bus at `address`, unlocked."""
    folder = folder_in(env)
    command = [shutil.which(_PROGRAM), "--foreground", "--unlock", "--components=secrets"]
    # With the app's HOME, it would take any keyring that the person has left in ~/.gnome2.
    own_env = {**env, "HOME": folder, "XDG_DATA_HOME": folder}
    quiet = subprocess.DEVNULL
    daemon = spawn(command, own_env, helper=True, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
    assert daemon.stdin
    with daemon.stdin:
        daemon.stdin.write(_PASSWORD)
    give_up_at = time.monotonic() + timeout
    while not bus.owner_of(bus.KEYRING, address):
        if daemon.poll() is not None or time.monotonic() > give_up_at:
            how = "in time" if daemon.returncode is None else f"(exit status {daemon.returncode})"
            raise Error(f"{_PROGRAM} did not start {how}. Its files are in {folder}.")
        time.sleep(_LOOK_SECONDS)
