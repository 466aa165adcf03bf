"""Asks toolkits for their dark look, without the desktop portal that would usually tell them.

The settings go in a folder of the seat, first on XDG_CONFIG_DIRS. No file in the app's home is changed, and a
theme that the app's own settings choose still wins.
"""

from collections.abc import Mapping
from pathlib import Path

# Browsers follow GTK's theme.
_GTK = "[Settings]\ngtk-application-prefer-dark-theme=1\n"
# Qt has no dark palette of its own before 6.5, but each version can read one from KDE's settings.
_KDE_COLOURS = {
    "Window": ("45,45,45", "238,238,238"),
    "View": ("30,30,30", "238,238,238"),
    "Button": ("58,58,58", "238,238,238"),
    "Selection": ("33,93,156", "255,255,255"),
    "Tooltip": ("58,58,58", "238,238,238"),
}
_KDE = "[KDE]\nSingleClick=false\n[Icons]\nTheme=breeze-dark\n" + "".join(
    f"[Colors:{part}]\nBackgroundNormal={back}\nBackgroundAlternate={back}\nForegroundNormal={front}\n"
    "ForegroundLink=120,174,237\nForegroundVisited=192,150,230\n"
    for part, (back, front) in _KDE_COLOURS.items()
)


def variables(folder: str, env: Mapping[str, str | None]) -> dict[str, str]:
    """Write the settings into the folder, and return the variables to add to `env`."""
    for name, text in {
        "gtk-3.0/settings.ini": _GTK,
        "gtk-4.0/settings.ini": _GTK,
        "kdeglobals": _KDE,
    }.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return {
        "XDG_CONFIG_DIRS": f"{folder}:{env.get('XDG_CONFIG_DIRS') or '/etc/xdg'}",
        "ADW_DEBUG_COLOR_SCHEME": "prefer-dark",
        "QT_QPA_PLATFORMTHEME": "kde",
        "KDE_SESSION_VERSION": env.get("KDE_SESSION_VERSION") or "5",
    }
