"""The folder in which an app's settings are kept between launches, apart from the person's own.

    $XDG_DATA_HOME/seatproxy/apps-1/NAME/
        config/ data/ state/ cache/   the app's XDG folders
        mozilla/ java/ flatpak/       what those would keep elsewhere in HOME
        tmp/                          its TMPDIR
        yours/config/ yours/data/     links to the person's theme, on XDG_CONFIG_DIRS and XDG_DATA_DIRS

One seat uses a folder at a time. A second seat with the same app gets NAME@2, and so on. The 1 is the
version of this layout: users have logins and notes here, so a new layout must move them.
"""

import contextlib
import fcntl
import glob
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...linux.home import config_home, data_home, home_of
from ..confine import flatpak
from ..confine.commands import Invocation, unwrapped

ROOT = "seatproxy/apps-1"

# The app is not given the person's whole folders to search: some apps write to a file wherever they find it.
_SEARCHED_CONFIG = ("kdeglobals", "*mimeapps.list", "menus", "xfce4/xfconf/*/xsettings.xml")
_SEARCHED_DATA = (
    *("icons", "themes", "color-schemes", "sounds"),
    *("applications", "desktop-directories", "mime", "glib-2.0"),
)
# These are looked for in XDG_CONFIG_HOME alone, where the app may also write. So it gets copies.
_COPIED_CONFIG = ("user-dirs.*", "fontconfig", "gtk-[34].0", "qt[56]ct", "Kvantum")
_SYSTEM_DATA = "/usr/local/share:/usr/share"
_UNCHANGED = 0  # the time of modification that a copy has, until the app changes it
_TMP_SECONDS = 30 * 24 * 3600  # as long as systemd keeps a file in /var/tmp

_INTERPRETERS = re.compile(
    r"(python|pypy|node|electron|java|ruby|perl|gjs|wish|mono|dotnet|wine|(ba|da|z)?sh)"
)
_VERSION = re.compile(r"(?<=.)([-_ ]v?\d.*)?\.appimage$|(?<=.)-?\d+(\.\d+)+$", re.IGNORECASE)


def name_of(command: Invocation | None) -> str:
    """Return the name of the app's folder. It does not change with a document, a wrapper or a version."""
    if command is None:
        return "seat"
    run = unwrapped(command)
    if app := flatpak.recognise(run):
        return app.name
    name = _VERSION.sub("", run.names[0])
    if _INTERPRETERS.fullmatch(program := name.rstrip("0123456789")):
        script = next((word for word in run.words[1:] if not word.startswith("-")), "")
        name = f"{program}-{os.path.basename(os.path.abspath(os.path.join(run.cwd, script)))}"
    if run.option("user-data-dir") or run.option("profile"):
        name += "-other-profile"  # so that it does not hold the folder of the browser's usual profile
    return re.sub(r"[^\w.+-]+", "_", name).lstrip(".")[:60] or "app"


class KeptFolder:
    def __init__(self, root: str, name: str) -> None:
        """Take the first folder for that name which no running app has."""
        for number in itertools.count(1):
            self.path = Path(root, name if number == 1 else f"{name}@{number}")
            os.makedirs(self.path, 0o700, exist_ok=True)
            self._claim = open(self.path / "lock", "ab")  # noqa: SIM115
            try:
                fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                self._claim.close()
        self._use = open(self.path / "lock-files", "ab")  # noqa: SIM115
        fcntl.flock(self._use, fcntl.LOCK_EX)

    def offer(self) -> None:
        """Let the next launch choose this folder. It then waits for `release`."""
        self._claim.close()

    def release(self) -> None:
        """Give the folder up, once no process of the app is left."""
        self._use.close()
        self._claim.close()

    def furnish(self, person: Mapping[str, str]) -> dict[str, str | None]:
        """Bring in the theme, fonts and trash of the person with that environment. Return the variables."""
        own, config, data = self.path, Path(config_home(person)), Path(data_home(person))
        for name in ("config", "data", "state", "cache", "mozilla", "java", "flatpak", "tmp"):
            (own / name).mkdir(0o700, exist_ok=True)
        shutil.rmtree(own / "yours", ignore_errors=True)
        for kind, theirs, patterns in (("config", config, _SEARCHED_CONFIG), ("data", data, _SEARCHED_DATA)):
            for name in _matches(theirs, patterns):
                _link(own / "yours" / kind / name, theirs / name)
        _refresh_copies(config, own / "config", home_of(person))
        with contextlib.suppress(OSError):  # a home that cannot be written to has no trash
            (data / "Trash").mkdir(0o700, exist_ok=True)
        for name in _matches(data, ("Trash", "fonts")):
            _link(own / "data" / name, data / name)
        _remove_old_files(own / "tmp")
        return {
            **{f"XDG_{name.upper()}_HOME": f"{own}/{name}" for name in ("config", "data", "state", "cache")},
            "XDG_CONFIG_DIRS": f"{own}/yours/config:{person.get('XDG_CONFIG_DIRS') or '/etc/xdg'}",
            "XDG_DATA_DIRS": f"{own}/yours/data:{person.get('XDG_DATA_DIRS') or _SYSTEM_DATA}",
            "MOZ_APP_DATA": f"{own}/mozilla",
            # The person's Flatpaks are there, and the limits that they have set on any Flatpak.
            "FLATPAK_USER_DIR": person.get("FLATPAK_USER_DIR") or f"{data}/flatpak",
        }


def _matches(folder: Path, patterns: tuple[str, ...]) -> Iterator[str]:
    return (name for pattern in patterns for name in glob.glob(pattern, root_dir=folder))


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if link.is_symlink():  # the person's home may have moved
        link.unlink()
    with contextlib.suppress(FileExistsError):  # the app made a folder of its own before the person had one
        link.symlink_to(target)


def _refresh_copies(theirs: Path, own: Path, home: str) -> None:
    """Copy the person's files anew, but for those that the app has changed."""
    for name in _files(own):
        if (own / name).stat().st_mtime == _UNCHANGED:
            (own / name).unlink()
    for name in _files(theirs):
        if os.access(theirs / name, os.R_OK) and not os.path.lexists(copy := own / name):
            copy.parent.mkdir(parents=True, exist_ok=True)
            content = (theirs / name).read_bytes()
            if name == "user-dirs.dirs":  # a Flatpak may be given another HOME
                content = content.replace(b'"$HOME', b'"' + os.fsencode(home))
            copy.write_bytes(content)
            os.utime(copy, (_UNCHANGED, _UNCHANGED))


def _files(config: Path) -> list[str]:
    """List the files that are copied, or are copies. Links are followed, as dotfiles often are links."""
    patterns = (pattern + "/*" * depth for pattern in _COPIED_CONFIG for depth in range(4))
    return [name for name in _matches(config, tuple(patterns)) if os.path.isfile(config / name)]


def _remove_old_files(folder: Path) -> None:
    """Remove each entry in which nothing has changed for a long time."""
    limit = time.time() - _TMP_SECONDS
    for entry in folder.iterdir():
        with contextlib.suppress(OSError):
            if entry.is_symlink() or not entry.is_dir():
                if entry.lstat().st_mtime < limit:
                    entry.unlink()
            elif all(each.lstat().st_mtime < limit for each in itertools.chain([entry], entry.rglob("*"))):
                shutil.rmtree(entry)
