import concurrent.futures
import contextlib
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import seatproxy
import seatproxy.trace
from seatproxy.client import named
from seatproxy.trace import reader, records
from tests.fronts.trace.reading import PARROT, everything_in, lines, output, picture, steps
from tests.support import pixels
from tests.support.leftovers import eventually
from tests.toolkits.widgets.form import open_form

SECRET = "hunter2-é-and-then-a-great-deal-more-text"


@pytest.fixture
def detached(tmp_path):
    """Runs a statement on a traced parrot, each time from a new process."""
    name = f"traced-{os.urandom(4).hex()}"

    def run(statement):
        script = f"import seatproxy; app = seatproxy.connect({name!r}); {statement}"
        subprocess.run([sys.executable, "-c", script], check=True)

    named.launch(seatproxy.LaunchConfig(PARROT, trace=tmp_path), name, 60)
    with contextlib.ExitStack() as running:
        run.app = seatproxy.connect(name)
        running.callback(run.app.stop)
        run.app.wait_for_window("ready")
        yield run


def test_a_step_has_its_action_its_outcome_and_the_pictures_around_it(traced):
    app, run = traced.app, traced.app.trace_path
    x, y = traced.find("slow").centre
    app.click(np.int64(x), y)
    app.capture()
    with pytest.raises(seatproxy.OutsideFrame):
        app.click(5000, 1)
    app.batch([{"type": "drag", "x": 20, "y": 20, "to_x": 50, "to_y": 60}, seatproxy.actions.Key("a")])
    app.stop()
    app.stop()

    first, *_, last = lines(run)
    assert (first["record"], first["version"], first["command"]) == ("run", 3, traced.probe.command)
    assert lines(run, "end") == [last]
    launch, *_, click, miss, batch = steps(run)
    assert [step["kind"] for step in (launch, click, miss, batch)] == ["launch", "click", "click", "batch"]
    assert first["time"] <= click["time"] <= miss["time"] <= last["time"]
    assert click["details"]["actions"][0].items() >= {"type": "click", "x": x, "y": y}.items()
    assert pixels.shows(picture(run, click["before"]), "lamp_off")
    assert pixels.shows(picture(run, click["after"]), "lamp_on")
    assert (click["after"]["title"], click["points"], click.get("error")) == ("probe", [[x, y]], None)
    assert miss["error"]["type"] == "OutsideFrame"
    assert batch["points"] == [[20, 20, 50, 60]]

    seatproxy.trace.render(run)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [run, *run.rglob("*")]} == {0o700, 0o600}


def test_a_step_takes_in_the_steps_inside_it_and_nonsense_is_still_recorded(tmp_path):
    with open_form("gtk3", tmp_path, trace=tmp_path / "traces") as form:
        app, field = form.app, form.app.locator(name="Name")
        field.fill("Ada", delivery="seat")
        seatproxy.expect(field).to_have_text("Ada")
        (filled,) = (step for step in steps(app.trace_path) if step.get("points"))
        assert (filled["kind"], filled["result"]["delivery"]) == ("fill", "seat")
        assert field.bounds().contains(*filled["points"][0])
        nonsense = [(float("nan"), 1), (object(), "\udc80"), (10**30, 1), (np.zeros(3), b"1")]
        for point in nonsense:
            with pytest.raises(seatproxy.UsageError):
                app.click(*point)
    refused = steps(app.trace_path)[-len(nonsense) :]
    assert [step["error"]["type"] for step in refused] == ["UsageError"] * len(nonsense)


def test_steps_that_outrun_the_app_still_show_the_window_that_they_were_taken_in(traced):
    app = traced.app
    app.press_key("F7")
    app.wait_for_window("second")
    windows = app.windows * 20
    for window in windows:
        window.activate()
    titles = [window.title for window in windows]
    app.stop()
    taken = steps(app.trace_path)[-len(windows) :]
    assert [step["after"]["title"] for step in taken] == titles
    assert [step["before"]["title"] for step in taken[1:]] == titles[:-1]


def test_what_a_window_step_or_a_spawn_does_is_not_shown_as_the_result_of_the_step_before(traced):
    app = traced.app
    app.press_key("F7")
    second = app.wait_for_window("second")
    second.resize(410, 330)
    second.close()
    traced.probe.wait_for("closed", title="second")
    app.wait_idle()
    app.spawn(PARROT)
    app.wait_for_window("ready")
    app.stop()
    *_, opened, resized, closed, idle, _, _ = steps(app.trace_path)
    assert opened["after"]["width"] != 410 == resized["after"]["width"]
    assert closed["after"]["title"] == idle["after"]["title"] == "probe"


def test_what_is_done_to_a_window_is_a_step_even_when_it_ends_the_app(traced):
    app = traced.app
    app.press_key("F7")
    app.wait_for_window("second")
    first, second = app.windows
    first.activate()
    second.close()
    traced.probe.wait_for("closed", title="second")
    first.close()
    activate, *closes = steps(app.trace_path)[-3:]
    assert (activate["kind"], activate["before"]["title"]) == ("activate", "second")
    assert activate["after"]["title"] == "probe"
    assert [(step["kind"], step["details"]["title"], step.get("error")) for step in closes] == [
        ("close", "second", None),
        ("close", "probe", None),
    ]


def test_without_a_trace_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with seatproxy.launch(PARROT) as app:
        app.press_key("a")
    assert (app.trace_path, os.listdir()) == (None, [])


def test_an_app_that_exits_leaves_its_output_and_no_secret_in_the_error(tmp_path):
    with seatproxy.launch(PARROT, trace=tmp_path) as app:
        app.wait_for_window("ready")
        app.type_text(f"{SECRET}\n", secret=True)
        app.wait_for_window(SECRET)
        with pytest.raises(seatproxy.AppExited, match=SECRET):
            app.type_text("q\n")
            app.wait_for_window("never")
    assert output(app.trace_path, "stdout") == "out [secret]\nout q\n"
    assert "err [secret]\nerr q" in steps(app.trace_path)[-1]["error"]["message"]
    assert "status 3" in lines(app.trace_path, "exit")[0]["cause"]["message"]
    assert b"hunter2" not in everything_in(tmp_path)


def test_a_launch_that_fails_leaves_a_trace_and_says_where(tmp_path):
    with pytest.raises(seatproxy.AppExited) as failure:
        seatproxy.launch(["sh", "-c", "printf 'no newline'; exit 4"], transport="wayland", trace=tmp_path)
    (run,) = tmp_path.iterdir()
    assert str(run) in failure.value.__notes__[0]
    assert output(run, "stdout") == "no newline"
    assert "status 4" in lines(run, "end")[0]["error"]["message"]


def test_a_folder_that_cannot_hold_a_trace_is_refused_and_nothing_is_left(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(
        seatproxy.linux.directory, "create", lambda _, create=seatproxy.linux.directory.create: create(name)
    )
    name = f"refused-{os.urandom(4).hex()}"
    for trace in (tmp_path / "file", "", True):
        for start in (seatproxy.Seat, lambda **options: seatproxy.launch(["sleep", "60"], **options)):
            with pytest.raises(seatproxy.UsageError, match="trace"):
                start(trace=trace)
            assert name not in seatproxy.linux.directory.names()


def test_a_seat_with_an_app_of_the_callers_is_traced(tmp_path):
    with seatproxy.Seat(trace=tmp_path) as seat, subprocess.Popen(["foot", "cat"], env=seat.env), seat:
        seat.wait_for_app().press_key("a")
    (run,) = tmp_path.iterdir()
    assert [step["kind"] for step in steps(run)] == ["key"]
    assert lines(run)[-1]["record"] == "end"


def test_processes_and_threads_share_one_trace(detached):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        jobs = [pool.submit(detached, f"[app.type_text('{n}\\n') for _ in range(3)]") for n in range(3)]
        jobs += [pool.submit(detached.app.type_text, f"{n}\n") for n in range(3)]
    for job in jobs:
        job.result()
    detached.app.type_text("9\n")
    detached.app.wait_for_window("said 9")
    detached.app.stop()
    run = detached.app.trace_path
    typed = [step for step in steps(run) if step["kind"] == "text"]
    expected = [*sorted("012" * 4), "9"]
    assert len(typed) == len(expected)
    assert all(picture(run, step["after"]).size for step in typed)
    assert sorted(output(run, "stdout").splitlines()) == [f"out {text}" for text in expected]


def test_a_secret_stays_out_even_when_a_later_process_meets_it(detached, tmp_path):
    detached(f"app.batch([dict(type='text', text={SECRET!r}, secret=True)])")
    app = detached.app
    app.press_key("Enter")
    app.wait_for_window(f"said {SECRET}")
    app.set_clipboard("pasted-password")
    with pytest.raises(seatproxy.UsageError):
        app.batch([{"type": "text", "txet": "misspelt-password", "secret": True}])
    app.type_text("it's\\quoted-password\n", secret=True)
    app.wait_for_window("said it")
    for title in ("absent", 'absent "it\'s\\quoted-password"'):
        with pytest.raises(seatproxy.Timeout, match="quoted-password"):
            app.wait_for_window(title, timeout=0.01)
    seatproxy.trace.render(app.trace_path)
    assert output(app.trace_path, "stdout") == "out [secret]\n" * 2
    assert steps(app.trace_path)[-1]["after"]["title"] == "said [secret]"
    written = everything_in(tmp_path) + everything_in(Path(app._client.path))
    assert not [word for word in (b"hunter2", b"more-text", b"-password") if word in written]


def test_a_seat_that_dies_in_a_step_and_in_a_line_is_in_the_trace(tmp_path):
    with seatproxy.launch(PARROT, trace=tmp_path) as app:
        seat, run = seatproxy.linux.processes.stat(app.pid).parent, app.trace_path

        def kill():
            assert eventually(lambda: b'"kind":"batch"' in (run / "trace.jsonl").read_bytes())
            with open(run / "trace.jsonl", "ab") as log:
                log.write(b'{"record":"outcome","ti\xc3')
            os.kill(seat, signal.SIGKILL)

        with concurrent.futures.ThreadPoolExecutor(1) as pool, pytest.raises(seatproxy.SeatClosed):
            pool.submit(kill)
            app.batch([seatproxy.actions.Wait(60)])
    trace = reader.read(run)
    assert trace.unreadable_lines == 1
    assert [entry.kind for entry in trace.entries if isinstance(entry, records.Step)][-2:] == ["batch"] * 2
    assert trace.entries[-1].error.type == "SeatClosed"


def test_a_failure_after_the_seat_has_stopped_is_added_without_its_secret(tmp_path):
    with seatproxy.launch(PARROT, trace=tmp_path) as app:
        app.type_text(SECRET, secret=True)
    app._client.blame("test", {}, AssertionError(f"it said {SECRET}"))
    assert steps(app.trace_path)[-1]["error"] == {"type": "AssertionError", "message": "it said [secret]"}
