"""openbox, the window manager of an X11 screen."""

import os
import shutil
import subprocess
from typing import Any

from ...errors import MissingProgram
from ...linux import packages
from .setup import Setup

# Its usual settings take many keys from the apps, and start programs. These bind what every desktop does.
# Alt+Tab acts at once: the usual switcher stays open, and takes all keys, if a tool lets go of Alt quickly.
_SETTINGS = """\
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme><titleLayout>LIMC</titleLayout><animateIconify>no</animateIconify></theme>
  <desktops><number>1</number><popupTime>0</popupTime></desktops>
  <resize><popupShow>Never</popupShow></resize>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"><interactive>no</interactive></action></keybind>
    <keybind key="A-S-Tab"><action name="PreviousWindow"><interactive>no</interactive></action></keybind>
  </keyboard>
  <mouse>
    <context name="Client Titlebar Desktop">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Iconify">
      <mousebind button="Left" action="Click"><action name="Iconify"/></mousebind>
    </context>
    <context name="Maximize">
      <mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
  </mouse>
</openbox_config>
"""


def start(setup: Setup, **output: Any) -> subprocess.Popen[bytes]:
    """Start openbox on the seat's display. It reads nothing of the person's, and writes only to the seat."""
    if not shutil.which("openbox"):
        raise MissingProgram(
            f"An X11 screen needs openbox, which is not on PATH. Install it ({packages.advice('openbox')})."
        )
    os.mkdir(home := setup.path("run/openbox"))
    with open(f"{home}/rc.xml", "w") as settings:
        settings.write(_SETTINGS)
    env = {name: setup.env[name] for name in ("DISPLAY", "XAUTHORITY")}
    env |= {"PATH": os.environ.get("PATH", os.defpath), "HOME": home, "LC_ALL": "C.UTF-8"}
    env["XCURSOR_PATH"] = home  # which has no theme: nobody sees the cursor, and a theme is slow to load
    return setup.spawn(
        ["openbox", "--sm-disable", "--config-file", f"{home}/rc.xml"], env, helper=True, **output
    )
