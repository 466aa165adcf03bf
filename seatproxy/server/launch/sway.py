"""The private sway: headless, or nested in a window of an X11 desktop."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from typing import Any

from seatproxy.errors import MissingProgram
from seatproxy.linux import packages
from seatproxy.protocol.startup import Plan

from ..core.children import Children

_SCREEN = (1920, 1080)
_NESTED_SCREEN = (1280, 800)
_NESTED_MARGIN = 60  # around a window, for its title bar
_XKB_NAMES = ("RULES", "MODEL", "LAYOUT", "VARIANT", "OPTIONS")
# sway refuses to run as root. This uid belongs to no account, and unlike a user namespace it is
# also to be had in a container.
_UID_FOR_ROOT = 65533

_CONFIG = """\
xwayland disable
swaybg_command -
swaynag_command -
output * resolution {width}x{height} scale {scale}
default_border none
default_floating_border {border}
floating_minimum_size -1 x -1
floating_maximum_size -1 x -1
for_window [shell="xdg_shell"] floating enable
exec echo "$WAYLAND_DISPLAY"
"""


def start(children: Children, home: str, plan: Plan, nested: bool) -> subprocess.Popen[bytes]:
    """Start sway. Once it is listening, it prints the name that it gave its socket in `home`."""
    program = shutil.which("sway")
    if not program:
        raise MissingProgram(
            "There is no desktop to use, and sway, which seatproxy runs headless instead, is not on PATH. "
            f"Install it ({packages.advice('sway')}), or set WAYLAND_DISPLAY."
        )
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        # Under another uid it cannot pass through the private directory, so its home lies outside.
        os.symlink(tempfile.mkdtemp(prefix="seatproxy-sway-", dir="/tmp"), home)
        home = os.readlink(home)
        identity = {"user": _UID_FOR_ROOT, "group": _UID_FOR_ROOT, "extra_groups": []}
    else:
        os.mkdir(home, 0o700)
    width, height = plan.screen or map(max, _SCREEN, plan.size or _SCREEN)
    if nested:
        width, height = map(max, _NESTED_SCREEN, (side + _NESTED_MARGIN for side in plan.size or (0, 0)))
    scale, border = plan.scale or 1, "normal" if nested else "none"
    with open(f"{home}/config", "w") as config:
        config.write(
            _CONFIG.format(
                width=round(width * scale), height=round(height * scale), scale=scale, border=border
            )
        )
    env = {
        "PATH": f"{os.environ.get('PATH', '')}:{os.defpath}",  # it looks there for sh
        "XDG_RUNTIME_DIR": home,
        "WLR_BACKENDS": "x11" if nested else "headless",
        "WLR_RENDERER": "pixman",
        "WLR_LIBINPUT_NO_DEVICES": "1",
    }
    if nested:
        env |= _desktop_variables(home)
    else:
        env["XCURSOR_PATH"] = home  # which has no theme: to read one, for nobody to see, doubles its start
    if identity:
        for name in (*os.listdir(home), "."):
            os.chown(f"{home}/{name}", _UID_FOR_ROOT, _UID_FOR_ROOT)
    # The flag only stops it from refusing a machine with Nvidia's driver, which it will not use.
    command = [os.path.realpath(program), "--unsupported-gpu", "--config", f"{home}/config"]
    return children.spawn(command, env, helper=True, cwd=home, **identity)


def _desktop_variables(home: str) -> dict[str, str]:
    """Return the variables that lead sway to the X11 desktop, and give it the person's keyboard layout."""
    from Xlib import X, display, error

    variables = {"DISPLAY": os.environ["DISPLAY"], "XAUTHORITY": f"{home}/Xauthority"}
    with contextlib.suppress(FileNotFoundError):  # a copy, since under root sway is another user
        shutil.copy(
            os.environ.get("XAUTHORITY") or os.path.expanduser("~/.Xauthority"), variables["XAUTHORITY"]
        )
    # If the desktop cannot be reached, sway says so.
    with (
        contextlib.suppress(error.DisplayError, OverflowError),
        contextlib.closing(display.Display()) as desktop,
    ):
        names = desktop.screen().root.get_full_property(
            desktop.get_atom("_XKB_RULES_NAMES"), X.AnyPropertyType
        )
        values = os.fsdecode(names.value).split("\0") if names else []
        variables |= {f"XKB_DEFAULT_{name}": value for name, value in zip(_XKB_NAMES, values, strict=False)}
    return variables
