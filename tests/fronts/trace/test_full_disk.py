import contextlib
import os
import resource

import pytest

import seatproxy
import seatproxy.trace
from seatproxy.linux import processes
from tests.fronts.trace.reading import lines, picture, steps


@contextlib.contextmanager
def room_for(size, pid=0):
    """The kernel writes up to that size and then refuses, as on a full disk, and this needs no mount."""
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


def server_of(app):
    return processes.stat(app.pid).parent


def assert_readable(run):
    assert lines(run) and (run / "trace.jsonl").read_bytes().endswith(b"\n")
    assert all(picture(run, {"frame": frame.name}).size for frame in (run / "frames").iterdir())
    assert seatproxy.trace.render(run).exists()


def test_a_trace_with_no_room_for_its_first_line_leaves_no_folder(tmp_path, tmp_path_factory):
    # Or this launch would start the warm parent with the limit, and write its compiled modules in part.
    seatproxy.Seat(trace=tmp_path_factory.mktemp("earlier")).stop()
    with room_for(20_000), pytest.raises(seatproxy.UsageError, match="No trace can be kept"):
        seatproxy.launch(["sh", "-c", "exec cat", "a long argument " * 2000], trace=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_step_that_cannot_be_recorded_is_refused_and_what_was_held_is_released(traced):
    app, probe, log = traced.app, traced.probe, traced.app.trace_path / "trace.jsonl"
    app.move(*traced.find("pad").centre)
    app.key_down("shift")
    app.mouse_down()
    with room_for(log.stat().st_size + 20, server_of(app)), pytest.raises(seatproxy.Error) as failure:
        app.press_key("F2")
    assert f"The trace in {app.trace_path} cannot be written" in str(failure.value)
    # On a busy machine lines go by way of a thread, and then the refusal comes only once the key is sent.
    was_sent = "was not carried out" not in str(failure.value)
    assert failure.value.delivered == was_sent
    probe.wait_for("release", button="left")
    assert traced.lamp() == was_sent
    assert_readable(app.trace_path)

    app.press_key("a")  # with room again, the trace goes on
    assert probe.wait_for("key_down", key="a")["modifiers"] == []
    refused, last = steps(app.trace_path)[-2:]
    assert [step["details"]["actions"][0]["key"] for step in (refused, last)] == ["F2", "a"]
    assert ("error" in refused) != was_sent


def test_a_picture_that_is_refused_stops_the_steps_until_it_is_written_and_the_seat_still_stops(traced):
    app, seat = traced.app, traced.app._client.path
    (app.trace_path / "frames").rename(app.trace_path / "elsewhere")
    with pytest.raises(seatproxy.Error, match="cannot be written"):
        for _ in range(100):
            app.press_key("F2")
            app.capture()
    with pytest.raises(seatproxy.Error, match="not carried out"):
        app.press_key("F3")
    (app.trace_path / "elsewhere").rename(app.trace_path / "frames")
    app.press_key("a")
    refused = steps(app.trace_path)[-2]
    assert refused["details"]["actions"][0]["key"] == "F3" and "refused" in refused["error"]["message"]
    assert all(picture(app.trace_path, step["before"]).size for step in steps(app.trace_path)[1:-1])
    with room_for(1, server_of(app)):
        app.stop()
    assert not os.path.exists(seat)
    assert not processes.marked(seat)
    assert_readable(app.trace_path)
