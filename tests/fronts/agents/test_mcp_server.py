"""What the MCP server may launch, and how its apps begin and end."""

import io
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from PIL import Image

import seatproxy
from seatproxy.agents import _programs
from seatproxy.agents.mcp import _apps
from seatproxy.agents.mcp import serve as serve_here
from seatproxy.linux import processes
from tests.fronts.agents.mcp_client import FORM, serve
from tests.fronts.agents.support import centre, size
from tests.fronts.cli.shell import new_shell
from tests.support import pixels
from tests.support.leftovers import Footprint, environment_of, eventually
from tests.support.probe import Probe


@pytest.fixture
def probe(tmp_path):
    with Probe("gtk3", tmp_path) as probe:
        yield probe


def test_apps_are_told_apart_by_number_and_end_by_stop_or_when_the_server_is_interrupted(probe):
    with serve(probe, FORM, mode="legacy") as server:  # the handshake that older clients make
        assert "Call launch first" in server.refusal("screenshot")
        (first, first_pid), (second, second_pid) = server.launch_form(), server.launch_form()
        assert "app 1" in first.text and "app 2" in second.text and size(first.picture)[0] == 1568
        assert "Set app to" in server.refusal("type", text="to whom")
        server.call("type", text="one", app=1)
        x, y = centre(first.picture, "target")
        for app, name in (2, ""), (1, "one"):
            server.call("click", x=x, y=y, app=app)
            probe.wait_for("saved", name=name)

        stopped, kept = Footprint(first_pid), Footprint(second_pid)
        server.call("stop", app=1)
        assert not stopped.remains()
        (window,) = json.loads(server.call("windows").text)
        assert window["title"] == 'form "<b>\n'
        closed = server.call("windows", close=window["id"])
        assert closed.picture is None and "has no window" in closed.text
        assert kept.remains()
        os.kill(processes.stat(processes.stat(kept.seat).parent).parent, signal.SIGINT)
        assert eventually(lambda: not kept.remains())


def test_quit_tells_the_exit_status_and_forgets_the_app(probe):
    with serve(probe, "foot") as server:
        server.call("launch", program="foot")
        assert "exited with status" in server.call("quit").text
        assert "Call launch first" in server.refusal("screenshot")


def test_a_form_is_filled_by_refs_and_the_client_leaves_only_a_trace_with_no_secret(probe, tmp_path):
    with serve(probe, "--trace", str(tmp_path / "traces"), FORM) as server:
        launched, pid = server.launch_form()
        footprint = Footprint(pid)

        def ref(name):
            return re.search(rf'"{name}".*\[(e\d+)\]', server.call("tree").text)[1]

        assert "verified" in server.call("fill", ref=ref("Name"), text="[e1] (900,900 90x90)").text
        server.call("fill", ref=ref("Password"), text="hunter2")
        assert server.call("click", ref=ref("Save")).picture is not None
        probe.wait_for("saved", name="[e1] (900,900 90x90)", password="hunter2")

        tree = server.call("tree").text
        assert 'value="[e1] (900,900 90x90)"' in tree and "hunter2" not in tree
        bounds = map(int, re.search(r'"Save".*\((\d+),(\d+) (\d+)x(\d+)\)', tree).groups())
        assert pixels.Box(*bounds).centre == pytest.approx(centre(launched.picture, "target"), abs=2)

        server.call("type", text="swordfish", secret=True)
    assert eventually(lambda: not footprint.remains())
    (run,) = (tmp_path / "traces").iterdir()
    log = (run / "trace.jsonl").read_text()
    assert str(run) in launched.text and "hunter2" not in log and "swordfish" not in log
    steps = [record["kind"] for record in map(json.loads, log.splitlines()) if record["record"] == "step"]
    assert steps == ["launch", "fill", "fill", "click", "text"]


def test_home_yours_gives_the_apps_the_persons_settings(probe):
    with serve(probe, "--home", "yours", FORM) as server:
        _, pid = server.launch_form()
        assert environment_of(pid)["XDG_CONFIG_HOME"] == probe.env["XDG_CONFIG_HOME"]


def test_allow_any_runs_any_program_and_reports_how_one_ended(probe, tmp_path):
    with serve(probe, "--allow-any") as server:
        assert "neither on PATH" in server.refusal("launch", program="no-such-program")
        failure = server.refusal("launch", program=f"sh -c 'echo \"$0\" >&2; exit 3' '$(touch {tmp_path}/x)'")
        assert "status 3" in failure and "$(touch" in failure and not (tmp_path / "x").exists()

        launched, pid = server.launch_form()
        save = dict(zip("xy", centre(launched.picture, "target"), strict=True))
        actions = [{"type": "move", **save}, {"type": "click", **save}, {"type": "wait", "seconds": 300}]
        batch = server.start("batch", actions=actions)
        probe.wait_for("saved")
        os.kill(pid, signal.SIGKILL)
        # The app may die before or after it says that it has read the click.
        assert re.search(r"signal 9.*[12] of 3 actions were delivered", batch.result().content[0].text, re.S)
        assert "Call launch first" in server.refusal("screenshot")


def test_only_apps_that_still_run_count_towards_the_limit(probe, monkeypatch):
    monkeypatch.setattr(_apps, "MAX_APPS", 1)
    for name, value in probe.env.items():
        monkeypatch.setenv(name, value)
    apps = _apps.Apps(_programs.Programs([FORM], allow_any=False), {})
    try:
        app = apps.launch(FORM)[1].app
        with pytest.raises(seatproxy.UsageError, match="At most 1 apps"):
            apps.launch(FORM)
        os.kill(app.pid, signal.SIGKILL)
        with pytest.raises(seatproxy.AppExited):
            app.wait_for_window("never")
        assert apps.launch(FORM)[0] == apps.find(None)[0] == 2
    finally:
        apps.close()


@pytest.mark.parametrize(
    ("programs", "options", "cause"),
    [
        ([], {}, "Name the programs"),
        ("foot", {}, "must be a list"),
        ([" "], {}, "is not a command line"),
        (["sh 'unclosed"], {}, "No closing quotation"),
        (["no-such-program"], {}, "'no-such-program' is neither on PATH"),
        (["sh"], {"trace": ""}, "trace must be"),
    ],
)
def test_the_server_refuses_to_start_with_bad_options(programs, options, cause):
    with pytest.raises(seatproxy.Error, match=cause):
        serve_here(programs, **options)


def test_a_missing_sdk_is_an_import_error_that_names_its_extra():
    script = """if True:
        import sys, seatproxy
        from seatproxy.agents.mcp import serve
        sys.modules.update(anthropic=None, openai=None, mcp=None)
        for use in "import seatproxy.agents.anthropic", "import seatproxy.agents.openai", "serve(['sh'])":
            try:
                exec(use)
            except ImportError as error:
                print(isinstance(error, seatproxy.Error), str(error).split()[-1])
    """
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines == [f'True ".[{extra}]"' for extra in ("anthropic", "openai", "mcp")]


def test_the_clipboard_gives_pictures_that_fit_and_no_other_bytes(probe):
    with new_shell() as shell:
        app = shell.launch("gtk3").app
        probe.env["XDG_RUNTIME_DIR"] = str(shell.home)
        with serve(probe, "--seat", "probe") as server:
            for kind in ("png", "jpeg"):
                Image.new("RGB", (4000, 500), (0, 0, 254)).save(file := io.BytesIO(), kind)
                app.set_clipboard(file.getvalue(), type=f"image/{kind}")
                text, picture = server.call("clipboard", type=f"image/{kind}")
                assert "4000x500" in text and size(picture) == (1568, 196)
                assert picture[9, 9].tolist() == [0, 0, 254]
            for kind in ("image/png", "application/pdf"):
                app.set_clipboard(b"\x89PNG and no more", type=kind)
                assert f"16 bytes of {kind} cannot be shown" in server.refusal("clipboard", type=kind)
