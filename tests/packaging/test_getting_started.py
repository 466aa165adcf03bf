"""The examples, from the checkout and from an installed package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


def check_basic(python, directory):
    assert run(python, ROOT / "examples/basic.py", cwd=directory).startswith("19+23 = 42.")
    picture = np.asarray(Image.open(directory / "calculator.png"))
    assert picture.shape[2] == 3 and len(np.unique(picture)) > 100


def test_the_agent_loop_finds_its_target(tmp_path):
    printed = run(sys.executable, ROOT / "examples/agent_loop.py", cwd=tmp_path)
    assert printed.count("Clicking") == 4 and printed.endswith("Reached 1600\n")


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_runs_the_main_job(source, tmp_path):
    project, venv = tmp_path / "project", tmp_path / "venv"
    for name in ("seatproxy", "xwayland", "native"):
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    ours = [
        path.relative_to(project)
        for name in ("seatproxy", "xwayland")
        for path in (project / name).rglob("*.*")
    ]
    for name in ("pyproject.toml", "MANIFEST.in", "README.md"):
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        run(sys.executable, "-m", "build", cwd=project)  # by way of the sdist, so that is complete too
        (package,) = project.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
        for words in (("init", "--quiet"), ("add", "."), (*author, "commit", "--message=test")):
            run("git", *words, cwd=project)
        package = f"git+file://{project}"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    python = venv / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", package, cwd=tmp_path)
    shutil.rmtree(project)
    check_basic(python, tmp_path)
    (installed,) = venv.glob("lib/*/site-packages")
    assert ours and [str(path) for path in ours if not (installed / path).exists()] == []
    opener = "seatproxy/server/desktop/opener/bin"
    assert all(os.access(installed / opener / name, os.X_OK) for name in os.listdir(ROOT / opener))
    assert "launch" in run(venv / "bin/seatproxy", "--help", cwd=tmp_path)
