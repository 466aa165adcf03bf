"""The files that make the seat an app's browser and mail program. `links.py` is the seat's side.

This folder goes first on the app's search paths: `bin` has a stand-in for xdg-open, and `mimeapps.list` leads
GIO and KDE to that. It is not copied for each seat, since KDE builds a new cache for each new search path.
"""

import os
from collections.abc import Mapping

FOLDER = os.path.dirname(os.path.abspath(__file__))
IN_A_SANDBOX = "/run/seatproxy-opener"
GIO_LAUNCHER = "GIO_LAUNCH_DESKTOP"


def variables(env: Mapping[str, str | None], folder: str, bus_address: str, opens: bool) -> dict[str, str]:
    """Return the variables to add to `env`. With `opens`, its choice of a browser stays."""
    return {
        "PATH": f"{folder}/bin:{env.get('PATH') or os.defpath}",
        "XDG_CONFIG_DIRS": f"{folder}:{env.get('XDG_CONFIG_DIRS') or '/etc/xdg'}",
        "XDG_DATA_DIRS": f"{env.get('XDG_DATA_DIRS') or '/usr/local/share:/usr/share'}:{folder}",
        GIO_LAUNCHER: f"{folder}/bin/seatproxy-gio-open",
        "SEATPROXY_BUS": bus_address,  # the app may start a bus of its own
        **({} if opens else {"BROWSER": "xdg-open"}),
    }
