"""Where an environment keeps a user's settings."""

import os
from collections.abc import Mapping


def home_of(env: Mapping[str, str | None]) -> str:
    return env.get("HOME") or os.path.expanduser("~")


def config_home(env: Mapping[str, str | None]) -> str:
    return env.get("XDG_CONFIG_HOME") or f"{home_of(env)}/.config"


def data_home(env: Mapping[str, str | None]) -> str:
    return env.get("XDG_DATA_HOME") or f"{home_of(env)}/.local/share"
