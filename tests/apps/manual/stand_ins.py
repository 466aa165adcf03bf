"""Programs that the manual names and a test cannot run. Each fails if it is given what would not work."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[3]
PROGRAMS = "sudo", "apt", "apt-get", "python3", "pip", "make", "claude"


def put(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, __file__, name])} "$@"\n')
        (folder / name).chmod(0o755)


def make_targets():
    return re.findall(r"^([a-z][\w-]*):", (ROOT / "Makefile").read_text(), re.MULTILINE)


def _check_requirement(requirement):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    source, _, wanted = requirement.removesuffix("]").partition("[")
    is_ours = source == "/path/to/seatproxy" or source.startswith("git+") or Path(source).is_file()
    assert is_ours or source in extras["dev"], f"pip would look for {source} on PyPI"
    assert not wanted or set(wanted.split(",")) <= extras.keys(), f"{wanted} are not all extras"


def _stand_in(words):
    match words:
        case ["sudo", "apt" | "apt-get", *rest]:
            _stand_in(["apt", *rest])
        case ["apt" | "apt-get", "update"]:
            pass
        case ["apt" | "apt-get", "install", *rest]:
            # The tests need the same packages, so each is installed here. If not, add it to manual.packages.
            packages = [word for word in rest if word not in ("-y", "--no-install-recommends")]
            subprocess.run(["dpkg-query", "--show", "--", *packages], check=True, stdout=2)
        case ["python3", "-m", "venv", folder]:
            put(Path(folder, "bin"), ["pip", "pytest"])
            Path(folder, "bin/activate").touch()
        case ["pip", "install", "--force-reinstall", "--no-deps", name]:
            assert f'"{name}>=' in (ROOT / "pyproject.toml").read_text(), f"We do not depend on {name}"
        case ["pip", "install", *requirements] if requirements:
            for requirement in requirements:
                _check_requirement(requirement)
        case ["pytest", *rest]:
            os.execv(sys.executable, [sys.executable, "-m", "pytest", *rest])
        case ["make", target]:
            assert target in make_targets(), f"The Makefile has no {target}"
        case ["claude", "mcp", "add", _name, "--", *server]:
            os.execvp(server[0], server)  # as Claude Code later would
        case _:
            sys.exit(f"{__file__} does not know how to check: {shlex.join(words)}")


if __name__ == "__main__":
    _stand_in(sys.argv[1:])
