"""The private headless sway."""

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
# sway refuses to run as root. This uid belongs to no account, and unlike a user namespace it is
# also to be had in a container.
_UID_FOR_ROOT = 65533

_CONFIG = """\
xwayland disable
swaybg_command -
swaynag_command -
output * resolution {width}x{height} scale {scale}
default_border none
default_floating_border none
floating_minimum_size -1 x -1
floating_maximum_size -1 x -1
for_window [shell="xdg_shell"] floating enable
exec echo "$WAYLAND_DISPLAY"
"""


def start(children: Children, home: str, plan: Plan) -> subprocess.Popen[bytes]:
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
    scale = plan.scale or 1
    with open(f"{home}/config", "w") as config:
        config.write(_CONFIG.format(width=round(width * scale), height=round(height * scale), scale=scale))
    if identity:
        for path in (f"{home}/config", home):
            os.chown(path, _UID_FOR_ROOT, _UID_FOR_ROOT)
    env = {
        "PATH": f"{os.environ.get('PATH', '')}:{os.defpath}",  # it looks there for sh
        "XDG_RUNTIME_DIR": home,
        "WLR_BACKENDS": "headless",
        "WLR_RENDERER": "pixman",
        "WLR_LIBINPUT_NO_DEVICES": "1",
        "XCURSOR_PATH": home,  # which has no theme: to read one, for nobody to see, doubles its start
    }
    # The flag only stops it from refusing a machine with Nvidia's driver, which it will not use.
    command = [os.path.realpath(program), "--unsupported-gpu", "--config", f"{home}/config"]
    return children.spawn(command, env, helper=True, cwd=home, **identity)
