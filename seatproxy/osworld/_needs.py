"""What a guest and each task need of this machine, and why a task cannot be served."""

import importlib.util
import json
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import Error, MissingProgram
from ..linux import packages

Task = Mapping[str, Any]

_OFFICE = "/usr/lib/libreoffice/program/libvclplug_gtk3lo.so"

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
# Each program, or a file of a library, with the Debian packages that bring it.
DESKTOP = {
    "Xwayland": "xwayland",
    "bwrap": "bubblewrap",
    "openbox": "openbox",
    "tint2": "tint2",
    "xbindkeys": "xbindkeys",
    "xsetroot": "x11-xserver-utils",
    "wmctrl": "wmctrl",
    "socat": "socat",
    "pkill": "procps",
    "xdg-mime": "xdg-utils",
    "gio": "libglib2.0-bin",
    "python3": "python3",
    "/usr/lib/python3/dist-packages/gi": "python3-gi",
    "/usr/lib/*/girepository-1.0/Atspi-2.0.typelib": "gir1.2-atspi-2.0",
}
APPS = {
    "localc": "libreoffice-calc",
    "loimpress": "libreoffice-impress",
    "lowriter": "libreoffice-writer",
    _OFFICE: "libreoffice-gtk3",
    "chromium": "chromium",
    "gimp": "gimp",
    "vlc": "vlc",
    "thunderbird": "thunderbird",
    "nautilus": "nautilus",
    "gnome-terminal": "gnome-terminal",
    "/usr/lib/*/gdk-pixbuf-2.0/*/loaders/libpixbufloader*svg.so": "librsvg2-common",
    "/usr/lib/*/vlc/plugins/gui/libqt_plugin.so": "vlc-plugin-qt",
    "evince": "evince",
    "eog": "eog",
    "gedit": "gedit",
    "jq": "jq",
    "unzip": "unzip",
}

# By a word of the task's related apps, a program that it runs, or the end of a file that it opens.
_PROGRAMS_FOR = {
    "calc|xlsx?|ods|csv": ["localc", _OFFICE],
    "impress|pptx?|odp": ["loimpress", _OFFICE],
    "writer|docx?|odt|libreoffice|soffice": ["lowriter", _OFFICE],
    "chrome|browser": ["chromium"],
    "vlc|mp[34]": ["vlc"],
    "terminal": ["gnome-terminal"],
    "pdf": ["evince"],
    "txt|json": ["gedit"],
    **{name: [name] for name in ("gimp", "thunderbird", "nautilus", "jq", "unzip", "picard")},
}
_GNOME = re.compile(
    r"\b(gsettings|dconf|gnome-extensions|timedatectl|pactl|pulseaudio|amixer|systemctl|snap|vm_wallpaper)\b"
)
_SUDO = re.compile(r"\bsudo(?: +-\w+)* +([^\s;&|]+)")
_NEEDS_NO_ROOT = {"apt", "apt-get", "mkdir", "chown", "chmod"}  # as tasks use them, see image/local/bin/sudo
_APT_INSTALL = re.compile(r"\bapt(?:-get)?(?: +-\S+)* +install +([^;&|\n>]+)")
_FETCHES = re.compile(r"\b(pip3? +install|wget|curl|git +clone)\b")
_WEB_ADDRESS = re.compile(r"https?://(?!localhost|127\.)")
_READS_THE_WEB = re.compile(
    r"active_(tab|url).*|open_tabs_info|url_.*|page_info|pdf_from_url|info_from_website|gotoRecreationPage.*"
    r"|find_installed_extension_name|cookie_data"
)


class Unsupported(Error):
    """A seat cannot serve this OSWorld task, so it has no score."""


def missing(wanted: Mapping[str, str]) -> list[str]:
    """Return the Debian packages of those that are not installed."""
    return [package for name, package in wanted.items() if not _is_installed(name)]


def check_machine() -> None:
    if lacking := missing(DESKTOP):
        raise MissingProgram(
            f"OSWorld's guest needs more packages. Install them ({packages.advice(*lacking)})."
        )
    if not importlib.util.find_spec("pyautogui"):
        raise MissingProgram("OSWorld's guest needs pyautogui. Run: pip install --no-deps pyautogui")
    if not importlib.util.find_spec("Xlib.ext.damage"):
        raise MissingProgram(
            "pyautogui's old python3-Xlib has overwritten python-xlib. "
            "Run: pip install --force-reinstall --no-deps python-xlib"
        )


def check_task(task: Task, *, network: bool) -> None:
    """Raise Unsupported if the task's text shows that a seat cannot serve it."""
    if reason := next(_obstacles(task, network), None):
        raise Unsupported(f"The task needs {reason}.")


def getters(task: Task, *sides: str) -> list[Task]:
    """Return how the task's scorer gets its "result", its "expected" or both."""
    found = [task["evaluator"].get(side) or [] for side in sides]
    return [getter for each in found for getter in (each if isinstance(each, list) else [each]) if getter]


def _obstacles(task: Task, network: bool) -> Iterator[str]:
    steps = [*task.get("config", []), *task["evaluator"].get("postconfig", [])]
    parts = [step.get("parameters", {}) for step in steps] + getters(task, "result", "expected")
    commands = [part["command"] for part in parts if "command" in part]
    lines = [each if isinstance(each, str) else " ".join(each) for each in commands]
    kinds = {each["type"] for each in (*steps, *getters(task, "result", "expected"))}
    script = "\n".join([*lines, *kinds])
    names = [*task.get("related_apps", []), *re.findall(r"(?:^|[;&|]) *([\w/.-]+)", script, re.MULTILINE)]
    names += [Path(step["parameters"]["path"]).suffix for step in steps if step["type"] == "open"]
    words = set(re.findall("[a-z0-9]+", " ".join(names).lower()))

    if words & {"code", "vscode"}:
        yield "VS Code"
    if any(kind.startswith("googledrive") or kind == "login" for kind in kinds):
        yield "a Google account"
    if found := _GNOME.search(script):
        yield f"GNOME's own settings, or a service of the system ({found[1]})"
    yield from (f"root, for {name}" for name in _SUDO.findall(script) if name not in _NEEDS_NO_ROOT)
    for pattern, programs in _PROGRAMS_FOR.items():
        for program in programs if any(re.fullmatch(pattern, word) for word in words) else ():
            if not _is_installed(program):
                yield f"a program that is not installed ({packages.advice(APPS.get(program, program))})"
    for listed in _APT_INSTALL.findall(script):
        for package in (word for word in listed.split() if not word.startswith("-")):
            if not _has_package(package):
                yield f"a program that is not installed ({packages.advice(package)})"
    if not network and (_FETCHES.search(script) or _visits_the_web(task, steps, kinds)):
        yield "the internet, which is off"


def _visits_the_web(task: Task, steps: list[Task], kinds: set[str]) -> bool:
    opened = [step for step in steps if step["type"] in ("chrome_open_tabs", "launch")]
    expected = json.dumps(getters(task, "expected"))
    stays_in_the_browser = "chrome://" in expected and not _WEB_ADDRESS.search(expected)
    reads_a_page = any(map(_READS_THE_WEB.fullmatch, kinds)) and not stays_in_the_browser
    return reads_a_page or bool(_WEB_ADDRESS.search(json.dumps(opened) + task["instruction"]))


def _is_installed(name: str) -> bool:
    return bool(any(Path("/").glob(name[1:])) if name.startswith("/") else shutil.which(name, path=PATH))


def _has_package(name: str) -> bool:
    question = f"dpkg-query --show --showformat='${{Status}}' -- {shlex.quote(name)}"
    return b"ok installed" in subprocess.run(question, shell=True, capture_output=True).stdout
