"""Which of this machine's files a Flatpak will see.

That depends on its manifest, the person's overrides, the command's options and the links on the way. So
the Flatpak's sandbox is started once beforehand, with the same options, and asked.
"""

import contextlib
import os
import subprocess
from collections.abc import Sequence

from ...errors import Refused
from .commands import Invocation
from .flatpak import Flatpak
from .sandbox_view import within

# The runtime has files of its own here, and a path that it has means the runtime's file.
_RUNTIME_FOLDERS = ("/app", "/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/usr")
_SCRIPT = 'for path; do stat -L -c %d:%i -- "$path" || echo; done'
# Neither the displays nor the bus of the seat answer before the app has been started.
_ALONE = (
    *("--nosocket=wayland", "--nosocket=x11", "--nosocket=fallback-x11"),
    *("--no-session-bus", "--no-a11y-bus", "--no-documents-portal"),
)


class FlatpakView:
    def __init__(self, run: Invocation, app: Flatpak, paths: Sequence[str]) -> None:
        """Ask about those paths and their folders. A relative one starts where the app does."""
        self._cwd = run.cwd
        asked = [*paths, *map(_folder_of, paths)]
        options = [word for word in run.words[1 : app.position] if "$" not in word]
        script = ["--command=sh", run.words[app.position], "-c", _SCRIPT, "sh", *asked]
        answer = _flatpak(run, *options, *_ALONE, *script)
        self._inside = dict(zip(asked, answer.stdout.splitlines(), strict=False))
        # If it is not installed, the launch itself will say so.
        self.is_known = len(answer.stdout.splitlines()) == len(asked)
        if not self.is_known and _flatpak(run, "info", "--show-ref", app.name).stdout:
            raise Refused(
                f"The Flatpak {app.name} was not started: a trial of its sandbox, to learn which files it "
                f"sees, failed: {answer.stderr.strip()[-500:]}"
            )

    def shows(self, path: str) -> bool:
        """Whether the path leads to the same file inside and outside."""
        with contextlib.suppress(OSError):
            status = os.stat(os.path.join(self._cwd, path))
            return self._inside[path] == f"{status.st_dev}:{status.st_ino}"
        return False

    def can_open(self, path: str) -> bool:
        """Whether the app finds the file that is meant, or will make it in the folder that is meant."""
        if os.path.exists(os.path.join(self._cwd, path)):
            return self.shows(path) or (bool(self._inside[path]) and within(path, _RUNTIME_FOLDERS))
        return bool(self._inside[path]) or self.shows(_folder_of(path))


def _folder_of(path: str) -> str:
    return os.path.dirname(path) or "."


def _flatpak(run: Invocation, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.path.abspath(run.path) if run.path else "flatpak", *words],
        env={**run.env, "DBUS_SESSION_BUS_ADDRESS": "disabled:"},
        cwd=run.cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
