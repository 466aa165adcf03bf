"""Where an environment keeps a user's settings."""

import os
from collections.abc import Mapping


def config_home(env: Mapping[str, str | None]) -> str:
    return env.get("XDG_CONFIG_HOME") or f"{env.get('HOME') or os.path.expanduser('~')}/.config"
