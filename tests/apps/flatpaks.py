"""A Flatpak installation of our own, made offline with Flatpak's own tools.

The runtime is links to the files of this machine's Debian, which Flatpak shows under /run/host. So it takes
a second to make and has every toolkit, while the namespaces, sockets, bus filters and variables are real.
"""

import os
import platform
import shutil
import subprocess
from pathlib import Path

from tests.support.probe import APPS

PROBE, MOUSEPAD, CHROMIUM = "org.seatproxy.Probe", "org.xfce.mousepad", "org.chromium.Chromium"

_RUNTIME = "org.seatproxy.Debian"
_REF = f"{_RUNTIME}/{platform.machine()}/master"
_SHARED_ETC = ("fonts", "alternatives", "chromium", "chromium.d", "java-*", "ld.so.conf*", "nsswitch.conf")
_ON_EITHER_DISPLAY = ["--socket=wayland", "--socket=fallback-x11", "--share=ipc"]


def install(home: Path) -> None:
    """For the user whose home that is."""
    work = home / "build"

    def flatpak(*words: object) -> None:
        env = {"PATH": os.defpath, "HOME": str(home)}
        done = subprocess.run(["flatpak", *map(str, words)], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    _lay_out_runtime(work / _RUNTIME)
    flatpak("build-export", "--runtime", work / "repo", work / _RUNTIME)
    shutil.copytree(APPS, work / PROBE / "files/probes")
    for name in ("chooser.py", "forms/desktop_gtk.py", "forms/desktop_qt.py"):
        shutil.copy(Path(__file__).parent / name, work / PROBE / "files/probes")
    _script(work / PROBE / "files/bin/probe", 'cd /app/probes && exec python3 -B "$@"')
    (work / MOUSEPAD / "files/bin").mkdir(parents=True)
    shutil.copy("/usr/bin/mousepad", work / MOUSEPAD / "files/bin")
    _script(work / CHROMIUM / "files/bin/browser", 'exec chromium --no-sandbox --no-first-run "$@"')
    for name, command, *permissions in (
        (PROBE, "probe"),
        (MOUSEPAD, "mousepad", "--filesystem=home"),
        (CHROMIUM, "browser"),
    ):
        (work / name / "metadata").write_text(f"[Application]\nname={name}\nruntime={_REF}\nsdk={_REF}\n")
        permissions += [*_ON_EITHER_DISPLAY, "--filesystem=host-os:ro", "--filesystem=host-etc:ro"]
        flatpak("build-finish", f"--command={command}", *permissions, work / name)
        flatpak("build-export", work / "repo", work / name)
    flatpak("remote-add", "--user", "--no-gpg-verify", "local", work / "repo")
    flatpak("install", "--user", "--noninteractive", "local", _RUNTIME, PROBE, MOUSEPAD, CHROMIUM)


def _lay_out_runtime(folder: Path) -> None:
    (folder / "files").mkdir(parents=True)
    (folder / "metadata").write_text(f"[Runtime]\nname={_RUNTIME}\nruntime={_REF}\nsdk={_REF}\n")
    # Flatpak mounts things in these, and looks for some of what is in them, so they are folders.
    for name, patterns in (("/usr/bin", "*"), ("/usr/lib", "*"), ("/usr/lib64", "*"), ("/usr/share", "*"),
                           ("/etc", _SHARED_ETC)):  # fmt: skip
        (inside := folder / "usr" / Path(name).name).mkdir(parents=True)
        for path in (path for pattern in patterns for path in Path(name).glob(pattern)):
            (inside / path.name).symlink_to(f"/run/host{path}")
    (folder / "usr/share/applications").unlink()  # a real runtime has no browser to open a link in


def _script(path: Path, line: str) -> None:
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
