"""Snaps, laid out as snapd installs them. `snap` itself is a script that leaves a mark."""

import os
import subprocess
import sys

import pytest

import seatproxy
from tests.fronts.api.test_profiles import program


@pytest.fixture
def snaps(tmp_path, monkeypatch):
    program(tmp_path / "bin/snap", f"#!/bin/sh\n: > {tmp_path}/ran; exit 7\n")
    for name, confinement in ("browser", "strict"), ("tool", "classic"):
        program(tmp_path / name / "current/meta/snap.yaml", f"name: {name}\nconfinement: {confinement}\n")
    for name in "browser", "browser.driver", "tool", "satellites":
        (tmp_path / "bin" / name).symlink_to("snap")
    (tmp_path / "bin/alias").symlink_to("browser.driver")
    program(tmp_path / "bin/wrapper", f'#!/bin/sh\nexec {tmp_path}/bin/browser "$@"\n')
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    return tmp_path


def test_a_confined_snap_is_refused_however_it_is_called(snaps):
    refusal = "confined snap browser.*a build that is not a snap"
    for command in "browser", "alias", "wrapper", "env A=b snap run --command stop browser.driver":
        with pytest.raises(seatproxy.Refused, match=refusal):
            seatproxy.launch(command.split())
    with pytest.raises(seatproxy.Refused, match=refusal):
        seatproxy.launch(["browser"], sandbox=True)
    assert not (snaps / "ran").exists()


@pytest.mark.parametrize("name", ["tool", "satellites"])
def test_a_classic_snap_is_started_and_so_is_another_program_called_snap(snaps, name):
    with pytest.raises(seatproxy.AppExited, match="status 7"):
        seatproxy.launch([name], home="temporary", transport="wayland")


def test_a_classic_snap_is_not_given_a_cookie_that_snapd_would_copy_to_the_desktop(snaps, monkeypatch):
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    logged_in = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run", "--dir", f"/run/user/{os.geteuid()}"]
    launch = "import seatproxy; seatproxy.launch(['tool'], home='temporary')"
    done = subprocess.run([*logged_in, sys.executable, "-c", launch], capture_output=True, text=True)
    assert "Refused: The snap tool was not started" in done.stderr and not (snaps / "ran").exists()
