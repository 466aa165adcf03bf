"""Picks an app's toolkit from the modules of this package. Nothing else imports one of those."""

import functools
import importlib
import inspect
import pkgutil
from pathlib import Path

from ...linux import processes
from .base import Signs, Toolkit


def of_process(pid: int) -> Toolkit:
    """Return the toolkit of a running process. It is looked up each time, as apps load libraries late."""
    return detect(Signs(libraries=processes.loaded_files(pid)))


def detect(signs: Signs) -> Toolkit:
    return next((kind for kind in known() if kind.recognises(signs)), Toolkit)(signs)


@functools.cache
def known() -> list[type[Toolkit]]:
    """Every toolkit class in this package, the highest rank first."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f".{name}", __package__) for name in names]
    classes = [kind for module in modules for _, kind in inspect.getmembers(module, inspect.isclass)]
    kinds = dict.fromkeys(kind for kind in classes if issubclass(kind, Toolkit))
    return sorted(kinds, key=lambda kind: -kind.rank)
