"""How toolkits depart from one another. What only one of them does is told where it is dealt with."""

from dataclasses import dataclass

from . import atspi


@dataclass(frozen=True, eq=False)
class Toolkit:
    is_browser: bool = False
    """It describes a page only once asked to, and any container may have text of its own."""
    reports_showing: bool = True
    origin: int = atspi.WINDOW
    """From which its coordinates are right. Only their differences are used, so either will do."""
    press_seconds: float = 0
    """For how long a button is drawn as pressed before its action runs. Nothing announces the end."""
    blocks_in_actions: bool = False
    """It serves a connection no more until an action returns, and one may run a modal dialog."""
    draws_cells: bool = True
    """Its lists and tables draw their items, which so cannot hold widgets."""


GTK2 = Toolkit(blocks_in_actions=True)
GTK3 = Toolkit(blocks_in_actions=True)
GTK4 = Toolkit(reports_showing=False, press_seconds=0.25, draws_cells=False)
QT = Toolkit(origin=atspi.SCREEN, press_seconds=0.12)
CHROMIUM = Toolkit(is_browser=True, origin=atspi.SCREEN, draws_cells=False)
FIREFOX = Toolkit(is_browser=True, origin=atspi.SCREEN, draws_cells=False)
SWING = Toolkit(origin=atspi.SCREEN, press_seconds=0.07)
OFFICE = Toolkit(origin=atspi.SCREEN, blocks_in_actions=True)  # what LibreOffice draws itself, amid GTK 3's
OTHER = Toolkit(draws_cells=False)  # mostly AccessKit, which goes by the name of the toolkit that it serves

_BY_NAME = {
    "GAIL": GTK2,
    "gtk": GTK3,
    "GTK": GTK4,
    "Qt": QT,
    "Chromium": CHROMIUM,
    "Gecko": FIREFOX,
    "J2SE-access-bridge": SWING,
}


def named(name: str) -> Toolkit:
    return _BY_NAME.get(name, OTHER)
