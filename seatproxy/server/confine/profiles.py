"""Keeps an app from a profile that it would harm, or that would lead it out of the seat.

A browser finds its running twin through a lock in the profile, which no private bus can hide. And
Chromium deletes each cookie that it cannot decrypt, as it cannot where the bus has no keyring.
"""

import contextlib
import ctypes
import functools
import glob
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, unquote

from ...errors import AlreadyRunning, Error, Refused
from ...linux import processes
from ...linux.home import config_home, data_home, home_of
from ..desktop import bus, keyring
from . import chromium, flatpak
from .commands import Invocation, innermost
from .sandbox_view import within

_IN_CREATE = 0x100
_MOZILLA = {
    "firefox": (".mozilla/firefox", "mozilla/firefox"),
    "thunderbird": (".thunderbird", "thunderbird"),
}
_MOZILLA_FORKS = ("librewolf", "waterfox", "floorp", "zen-browser", "icecat", "seamonkey", "betterbird")
MOZILLA_PROFILE = "XRE_PROFILE_PATH"
OFFICE_PROFILE = "UserInstallation"
_OFFICE = ("soffice", "libreoffice", "oosplash")


def check(command: Invocation, on_the_seat: Callable[[int], bool], own_keyring: bool = False) -> None:
    """Raise before the launch, as far as the command tells what it will run.

    `own_keyring` is whether the seat has a keyring of its own.
    """
    refusal = f"{command.words[0]} was not started"
    for run, folders in innermost(command, chromium.profiles_of):
        for folder in folders:
            _check_lock(refusal, f"{folder}/{chromium.LOCK}", run, on_the_seat)
            _check_keyring(refusal, folder, run, command.env, own_keyring)
    for run, locks in (*innermost(command, _mozilla_locks), *innermost(command, _office_sockets)):
        for lock in locks:
            _check_lock(refusal, lock, run, on_the_seat)


def check_new_keyring(env: Mapping[str, str]) -> None:
    """Raise if the app's settings are to get their first keyring, and hold a profile that needs another.

    From then on, every encrypted profile among those settings is taken to be that keyring's.
    """
    if os.path.isdir(keyring.folder_in(env)):
        return
    for folder in (
        each for config in _configs_of_the_keyring(env) for each in chromium.profiles_under(config)
    ):
        if file := chromium.keyring_encrypted_file(folder):
            raise Refused(
                f"The seat's keyring was not started: {file} is encrypted with a key from another, and a "
                "browser would delete what it cannot decrypt. Use another home, or leave out keyring=True."
            )


def mozilla_without_a_profile(command: Invocation) -> str | None:
    """Return the name of the Mozilla program that the command runs, if it leaves the profile to that."""

    def recognise(run: Invocation) -> str | None:
        return next((name for name in (*_MOZILLA, *_MOZILLA_FORKS) if run.names[0].startswith(name)), None)

    found = innermost(command, recognise)
    choices = "profile", "P", "p", "ProfileManager", "CreateProfile"
    runs = [command, *(run for run, _ in found)]  # a wrapper may pass its arguments in a way that we miss
    is_chosen = any(run.option(flag) is not None for run in runs for flag in choices)
    return found[0][1] if found and not is_chosen else None


def office_is_open(env: Mapping[str, str]) -> bool:
    """Return whether a LibreOffice with that environment would hand over to one that is running."""
    return bool(_holder_of(_office_socket(env.get(OFFICE_PROFILE), env)))


class KeyringGuard:
    """Ends a browser on the seat that takes the lock of a profile which it cannot decrypt.

    A command does not always tell what it will run, and any app may open a link. Chromium takes its lock
    well before it reads a cookie, and the lock names its process.
    """

    def __init__(
        self,
        env: Mapping[str, str],
        on_the_seat: Callable[[int], bool],
        outer_pid: Callable[[int], int],
        fail: Callable[[Error], None],
        own_keyring: bool,
    ) -> None:
        self._fail = fail
        self._own_keyring = own_keyring
        self._env = env
        # Each with what translates the pid in its lock
        configs = {config_home(env), f"{home_of(env)}/.config"}  # a launcher may name the second outright
        self._folders = {each: outer_pid for config in configs for each in chromium.profiles_under(config)}
        for data in glob.glob(f"{glob.escape(flatpak.all_data(env))}/*"):
            inside = functools.partial(flatpak.outer_pid, data)
            self._folders |= dict.fromkeys(chromium.profiles_under(f"{data}/config"), inside)
        libc = ctypes.CDLL(None)
        if self._folders and (events := libc.inotify_init1(os.O_CLOEXEC)) >= 0:
            for folder in self._folders:
                libc.inotify_add_watch(events, os.fsencode(folder), _IN_CREATE)
            threading.Thread(target=self._watch, args=[events, on_the_seat], daemon=True).start()

    def inspect(self, on_the_seat: Callable[[int], bool]) -> None:
        for folder, outer_pid in self._folders.items():
            if (pid := _holder_of(f"{folder}/{chromium.LOCK}", outer_pid)) and on_the_seat(pid):
                with contextlib.suppress(OSError):
                    self._end_if_harmful(pid, folder)

    def _watch(self, events: int, on_the_seat: Callable[[int], bool]) -> None:
        while True:
            if chromium.LOCK.encode() in os.read(events, 1 << 16):
                self.inspect(on_the_seat)

    def _end_if_harmful(self, pid: int, folder: str) -> None:
        os.kill(pid, signal.SIGSTOP)
        try:
            run = Invocation(processes.command_of(pid) or [""], self._env, "/")
            refusal = f"{processes.name_of(pid)} was ended as it started"
            _check_keyring(refusal, folder, run, self._env, self._own_keyring)
        except Refused as error:
            self._fail(error)
            os.kill(pid, signal.SIGKILL)
            os.unlink(f"{folder}/{chromium.LOCK}")
        finally:
            os.kill(pid, signal.SIGCONT)


def _configs_of_the_keyring(env: Mapping[str, str]) -> list[str]:
    """Return the folders of settings that go together with the keyring of the app with that environment."""
    has_own_home = os.path.realpath(home_of(env)) != os.path.realpath(home_of(os.environ))
    # Flatpaks keep theirs under HOME. Beside the data of a kept folder is the HOME that they are given.
    home = home_of(env) if has_own_home else f"{os.path.dirname(data_home(env))}/flatpak"
    return [config_home(env), *glob.glob(f"{glob.escape(flatpak.all_data({'HOME': home}))}/*/config")]


def _lies_in(folder: str, configs: list[str]) -> bool:
    return within(os.path.realpath(folder), map(os.path.realpath, configs))


def _check_keyring(
    refusal: str, folder: str, run: Invocation, seats_env: Mapping[str, str], own_keyring: bool
) -> None:
    """Raise if the browser would meet another keyring than that of its profile, or none."""
    file = chromium.keyring_encrypted_file(folder)
    needs_own = os.path.isdir(keyring.folder_in(seats_env)) and _lies_in(
        folder, _configs_of_the_keyring(seats_env)
    )
    if own_keyring and not needs_own:
        persons = [config_home(os.environ), flatpak.all_data(os.environ)]
        if file or (_lies_in(folder, persons) and not _lies_in(folder, _configs_of_the_keyring(seats_env))):
            raise Refused(
                f"{refusal}: the profile {folder} does not belong with the seat's keyring, and a browser "
                "deletes what it cannot decrypt, such as your logins. Let it use the default profile of a "
                "home that is not yours, or leave out keyring=True."
            )
    address = run.env.get("DBUS_SESSION_BUS_ADDRESS")
    has_own = own_keyring and address == seats_env.get("DBUS_SESSION_BUS_ADDRESS")
    if needs_own and not has_own and (file or bus.has_keyring(address)):
        raise Refused(
            f"{refusal}: the profile {folder} belongs with the seat's own keyring, and a browser deletes "
            "what it cannot decrypt, such as your logins. Pass keyring=True, or use another home."
        )
    if not file:
        return
    desktop, another = "bus='desktop'", "home='temporary', or --user-data-dir=DIR"
    if flatpak.recognise(run):  # which has further rules
        desktop += " and env={'GTK_USE_PORTAL': '1'}, which lets its dialogs leave the seat,"
    if not (has_own or bus.has_keyring(address)):
        cause, cure = "the app's bus has no keyring", f"Pass {desktop} on a desktop that has that keyring"
    elif run.option("password-store") == "basic":
        cause, cure = "--password-store=basic turns the keyring off", "Leave that flag out"
    else:
        return
    raise Refused(
        f"{refusal}: {file} is encrypted with a key from a keyring, and {cause}. It would delete what it "
        f"cannot decrypt, such as your logins. {cure}, or use another profile: {another}."
    )


def _check_lock(refusal: str, lock: str, run: Invocation, on_the_seat: Callable[[int], bool]) -> None:
    app = flatpak.recognise(run)
    pid = _holder_of(lock, functools.partial(flatpak.outer_pid, app.data)) if app else _holder_of(lock)
    if pid and not on_the_seat(pid):
        raise AlreadyRunning(
            f"{refusal}: process {pid} holds the profile lock {lock}, so it would hand over to that "
            "instance, outside the seat. Close that instance, or give this one a profile of its own: "
            "home='temporary', --user-data-dir=DIR for Chromium and Electron apps, --profile DIR for "
            "Firefox, -env:UserInstallation=file:///DIR for LibreOffice."
        )


def _holder_of(lock: str, outer_pid: Callable[[int], int] = int) -> int | None:
    """A lock is a socket, or a link that reads "host-pid" (Chromium) or "address:+pid" (Firefox)."""
    try:
        pid = os.readlink(lock).replace("+", "-").rpartition("-")[2]
    except OSError:
        return processes.listener_on(lock) if os.path.exists(lock) else None
    holder = outer_pid(int(pid)) if pid.isdecimal() else 0
    return holder if (found := processes.stat(holder)) and found.alive else None


def _mozilla_locks(run: Invocation) -> list[str] | None:
    app = flatpak.recognise(run)
    program = app.name.rpartition(".")[2].lower() if app else run.names[0]
    roots = next((roots for name, roots in _MOZILLA.items() if program.startswith(name)), None)
    if not roots:
        return None
    if chosen := run.env.get(MOZILLA_PROFILE) or run.option("profile"):
        return [os.path.join(run.cwd, chosen, "lock")]
    if run.option("P"):
        return []
    home, config = (app.data, f"{app.data}/config") if app else (run.env.get("HOME"), config_home(run.env))
    moved = run.env.get("MOZ_APP_DATA")
    folders = [moved] if moved else [f"{home}/{roots[0]}", f"{config}/{roots[1]}"]
    return [os.path.join(root, profile, "lock") for root in folders for profile in _default_profiles(root)]


def _default_profiles(root: str) -> Iterator[str]:
    import configparser  # few launches need it

    installs = configparser.ConfigParser(interpolation=None)
    with contextlib.suppress(configparser.Error, UnicodeError):
        installs.read(f"{root}/installs.ini", encoding="utf-8")
    return (install["Default"] for install in installs.values() if "Default" in install)


def _office_sockets(run: Invocation) -> list[str] | None:
    if not any(name.startswith(_OFFICE) for name in run.names):
        return None
    return [_office_socket(run.option(f"env:{OFFICE_PROFILE}") or run.env.get(OFFICE_PROFILE), run.env)]


def _office_socket(chosen_url: str | None, env: Mapping[str, str]) -> str:
    """Return the path of LibreOffice's socket, which is named after the URL of its profile."""
    import hashlib

    chosen = unquote(chosen_url or "").removeprefix("file://")
    folder = os.path.realpath(chosen or f"{config_home(env)}/libreoffice/4")
    url = "file://" + quote(os.fsencode(folder), safe="/!$&'()*+,:=@")
    digest = hashlib.md5(url.encode("utf-16-le"), usedforsecurity=False).digest()
    return f"/tmp/OSL_PIPE_{os.getuid()}_SingleOfficeIPC_{''.join(f'{byte:x}' for byte in digest)}"
