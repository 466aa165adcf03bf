"""import-linter's contract that only the detector knows a concrete toolkit."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
NAME = "Only the detector knows a concrete toolkit"


@pytest.mark.parametrize(("imported", "verdict"), [("base", "KEPT"), ("gtk", "BROKEN")])
def test_generic_code_may_import_the_base_and_no_toolkit(tmp_path, imported, verdict):
    """The project's own contract is run on a package of a few modules, which is quick."""
    contracts = tomllib.loads(PROJECT.read_text())["tool"]["importlinter"]["contracts"]
    (contract,) = (each for each in contracts if each["name"] == NAME)
    settings = "[tool.importlinter]\nroot_package = 'seatproxy'\n[[tool.importlinter.contracts]]\n"
    settings += "".join(f"{key} = {value!r}\n" for key, value in contract.items())
    files = {
        "pyproject.toml": settings,
        **{f"seatproxy/{folder}__init__.py": "" for folder in ("", "server/", "server/toolkits/")},
        **{f"seatproxy/server/toolkits/{name}.py": "" for name in ("base", "file_dialog", "gtk")},
        "seatproxy/server/toolkits/detector.py": "from . import base, gtk",
        "seatproxy/server/generic.py": f"from .toolkits import base, detector, file_dialog, {imported}",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    linter = Path(sys.executable).with_name("lint-imports")
    run = subprocess.run([linter, "--no-cache"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert f"{NAME} {verdict}" in run.stdout
    assert run.returncode == (verdict == "BROKEN")
