"""The app's home, and where its settings go. `home=` chooses one of four kinds.

| home        | HOME         | Settings                           |
| not given   | the person's | a kept folder for that app         |
| "yours"     | the person's | the person's                       |
| "temporary" | a new folder | in it, and removed with the seat   |
| a path      | that folder  | in it                              |
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ...errors import UsageError
from ...linux import directory, sockets
from ...linux.home import config_home, data_home, home_of
from ...protocol.startup import Plan
from ..confine import flatpak, profiles
from ..confine.commands import Invocation, innermost
from ..desktop import bus
from . import dark, environment, graphics, kept

_XDG_FOLDERS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
# If the person has set one of these, it leads a browser or LibreOffice to their profile from any home.
_NO_PROFILE = dict.fromkeys(
    (
        "CHROME_CONFIG_HOME",
        "CHROME_USER_DATA_DIR",
        "MOZ_APP_DATA",
        "MOZ_LOCAL_APP_DATA",
        profiles.MOZILLA_PROFILE,
        profiles.OFFICE_PROFILE,
    )
)
_LONGEST_TMPDIR = 55  # Chromium makes a socket two levels below it


class Home:
    def __init__(self, plan: Plan, cleanup: ExitStack) -> None:
        """Make the folders. `changes` are then those to the app's environment, with the caller's."""
        self._plan = plan
        self._kept: kept.KeptFolder | None = None
        self.path = home_of(os.environ)
        choice = plan.home or ("temporary" if plan.sandbox else None)
        ours: dict[str, str | None]
        try:
            if choice == "yours":
                ours = self._own_profiles() if plan.own_browser_profiles else {}
            elif choice:
                ours = self._separate(choice)
            elif plan.env.get("HOME") not in (None, self.path):  # the caller has prepared a home
                ours = dict.fromkeys(_XDG_FOLDERS) | _NO_PROFILE
            else:
                ours = self._shared_with_the_person(cleanup)
        except OSError as error:
            if choice:
                raise UsageError(
                    f"home={choice!r} must be a folder that can be written to: {error}"
                ) from None
            raise UsageError(
                f"The app's settings cannot be kept: {error}. Correct that, or pass home='temporary'."
            ) from None
        self.changes = environment.with_defaults(plan.env, ours)
        if not plan.sandbox:
            self.changes = environment.with_defaults(self.changes, self._dconf())
        if plan.dark:
            self.changes |= dark.variables(f"{plan.directory}/run/dark", {**os.environ, **self.changes})

    def for_command(self, command: Invocation) -> Invocation:
        """Return the command with the variables that only its own programs may have."""
        env = dict(command.env)
        if flatpaks := innermost(command, flatpak.recognise):
            for name in ("MOZ_APP_DATA", graphics.EGL_DRIVERS):  # paths that it cannot see
                env.pop(name, None)
            if self._kept:
                env["JAVA_TOOL_OPTIONS"] = env.get("JAVA_TOOL_OPTIONS", "").replace(self.java_prefs(), "")
                # Flatpak keeps an app's settings under HOME, and has no other way to move them.
                moved = command._replace(env=env | {"HOME": f"{self._kept.path}/flatpak"})
                words = [run.words for run, _ in innermost(moved, flatpak.recognise)]
                names_no_file_by_home = words == [run.words for run, _ in flatpaks]
                if names_no_file_by_home and not any(_sees_home(*each) for each in flatpaks):
                    return moved
        elif self._kept and (program := profiles.mozilla_without_a_profile(command)):
            # Versions that do not know MOZ_APP_DATA follow this. It would win over --profile.
            os.makedirs(profile := f"{self._kept.path}/mozilla/{program}", 0o700, exist_ok=True)
            env.setdefault(profiles.MOZILLA_PROFILE, profile)
        return command._replace(env=env)

    def app_is_ending(self) -> None:
        """From now on, another launch of the app waits for these settings rather than take others."""
        if self._kept:
            self._kept.offer()

    def app_has_ended(self) -> None:
        if self._kept:
            self._kept.release()

    def _own_profiles(self) -> dict[str, str | None]:
        """Return the variables that lead browsers, and little else, to settings that go with the seat.

        LibreOffice is led there only while the person's is open, as a command may need their macros.
        """
        folder = self._throwaway()
        office = os.environ.get(profiles.OFFICE_PROFILE)
        if profiles.office_is_open(os.environ):
            office = Path(folder, "libreoffice").as_uri()
        browsers = {"CHROME_CONFIG_HOME": folder, "MOZ_APP_DATA": f"{folder}/mozilla"}
        return {**_NO_PROFILE, **browsers, profiles.OFFICE_PROFILE: office}

    def _separate(self, choice: str) -> dict[str, str | None]:
        throwaway = self._throwaway()
        self.path = throwaway if choice == "temporary" else choice
        for folder in (
            self.path,
            *(f"{self.path}/{each}" for each in _XDG_FOLDERS.values()),
            f"{throwaway}/.tmp",
        ):
            os.makedirs(folder, 0o700, exist_ok=True)
        known_as = (self._plan.sandbox and self._plan.sandbox["home_at"]) or self.path
        folders = {"HOME": known_as, **{name: f"{known_as}/{each}" for name, each in _XDG_FOLDERS.items()}}
        return {**folders, **_NO_PROFILE, **self._tmpdir(f"{throwaway}/.tmp")}

    def _shared_with_the_person(self, cleanup: ExitStack) -> dict[str, str | None]:
        plan, throwaway, data = self._plan, self._throwaway(), data_home(os.environ)
        # In a container there is often no home to write to, so nothing could be kept with any choice.
        has_a_home = os.access(self.path, os.W_OK) or os.access(data, os.W_OK)
        env = {name: value for name, value in {**os.environ, **plan.env}.items() if value is not None}
        name = kept.name_of(Invocation(plan.command, env, plan.cwd or ".") if plan.command else None)
        self._kept = kept.KeptFolder(
            os.path.abspath(f"{data if has_a_home else throwaway}/{kept.ROOT}"), name
        )
        cleanup.callback(self._kept.release)
        variables = self._kept.furnish(os.environ)
        os.symlink(self._kept.path / "tmp", short := f"{throwaway}/.tmp")
        return {**_NO_PROFILE, **variables, **self._tmpdir(short)}

    def _throwaway(self) -> str:
        """Make a folder that goes with the seat. The seat's own directory may be on a small tmpfs."""
        folder = tempfile.mkdtemp(prefix="seatproxy-home-")
        os.symlink(folder, os.path.join(self._plan.directory, directory.TEMPORARY_HOME))
        return folder

    def _tmpdir(self, folder: str) -> Mapping[str, str | None]:
        """Some apps keep unsaved work in TMPDIR, or look there for a running instance."""
        if self._plan.sandbox:  # it has a /tmp of its own
            return {"TMPDIR": None}
        return {"TMPDIR": folder} if len(os.fsencode(folder)) <= _LONGEST_TMPDIR else {}

    def java_prefs(self) -> str:
        """Return the option that puts Java's preferences in the kept folder, or "" if there is none."""
        return f"-Djava.util.prefs.userRoot={shlex.quote(f'{self._kept.path}/java')}" if self._kept else ""

    def _dconf(self) -> dict[str, str]:
        """Return the variables that keep the app's changes out of the person's dconf database."""
        theirs, runtime = config_home(os.environ), f"{self._plan.directory}/run"
        is_theirs = config_home({**os.environ, **self.changes}) == theirs
        if self._plan.bus == "desktop":  # whose dconf service writes to their database, whoever asks
            return {} if is_theirs else {"GSETTINGS_BACKEND": os.environ.get("GSETTINGS_BACKEND", "keyfile")}
        if is_theirs:  # each bus's service rewrites the whole database from memory, undoing the other's work
            return bus.dconf_profile("service-db:shm/user", theirs, runtime) if sockets.desktop_bus() else {}
        return bus.dconf_profile("user-db:user", theirs, runtime) if self._kept else {}


def _sees_home(run: Invocation, app: flatpak.Flatpak) -> bool:
    """Whether the Flatpak is granted HOME, or a folder of documents by its place in HOME."""
    question = [run.path or "flatpak", "info", "--show-permissions", app.name]
    answer = subprocess.run(question, env=run.env, stdin=subprocess.DEVNULL, capture_output=True)
    lists = re.findall("^filesystems=(.*)", os.fsdecode(answer.stdout), re.MULTILINE)
    grants = [word.removeprefix("--filesystem=") for word in run.words if word.startswith("--filesystem=")]
    grants += ";".join(lists).split(";")
    return bool(answer.returncode) or any(re.match(r"(home|host|~)($|:|/(?!\.))", each) for each in grants)
