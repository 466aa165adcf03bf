"""Lets OSWorld be imported without the large packages that only some of its scorers use."""

import sys
from importlib.machinery import ModuleSpec
from unittest import mock


class StandIns:
    def find_spec(self, name, *_):
        frame = sys._getframe(1)
        while frame.f_globals["__name__"].startswith(("importlib", "_frozen")):
            frame = frame.f_back
        is_for_osworld = frame.f_globals["__name__"].startswith("desktop_env.")
        return ModuleSpec(name, self, is_package=True) if is_for_osworld else None

    def create_module(self, spec):
        return mock.MagicMock(__path__=[], __spec__=spec, __all__=[])

    def exec_module(self, module):
        pass


sys.meta_path.append(StandIns())
