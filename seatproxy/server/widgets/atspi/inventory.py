"""What an app tells of all its widgets in one answer.

AT-SPI calls that its cache, but the app keeps only the list of widgets. What it says of each is read anew.
The list may lack some widgets, which are then asked one by one.
"""

from typing import Any

from . import methods
from .bus import Address, Bus

Item = tuple[Any, ...]
_PARENT, _INDEX, _COUNT, _LENGTH = 2, 3, 4, 10
_PLACES = {methods.CHILD_COUNT: _COUNT, methods.NAME: 6, methods.ROLE: 7, methods.STATE: 9}
ANSWERS_PER_WIDGET = len(_PLACES)


def read(bus: Bus, owner: str) -> list[Item]:
    (items,) = bus.send_all([(Address(owner, methods.CACHE_PATH), methods.CACHED_ITEMS)])
    return [item for item in items or () if len(item) == _LENGTH and item[_COUNT] >= 0]


def prefetch(bus: Bus, items: list[Item]) -> None:
    """Put each widget's name, role, states and number of children into `bus.prefetched`."""
    for method, place in _PLACES.items():
        bus.prefetched.update(((item[0], method), item[place]) for item in items)


def prefetch_children(bus: Bus, items: list[Item]) -> None:
    """Put in the children of each widget for whose every place the items have just one child."""
    families: dict[Address, list[tuple[int, Address]]] = {}
    for item in items:
        families.setdefault(item[_PARENT], []).append((item[_INDEX], item[0]))
    for item in (item for item in items if item[_COUNT]):
        family = sorted(families.get(item[0], ()))
        if [index for index, _ in family] == list(range(item[_COUNT])):
            bus.prefetched[item[0], methods.CHILDREN] = [child for _, child in family]
