"""Any number of threads, processes and front ends can drive one seat."""

import concurrent.futures
import json
import multiprocessing
import os
import re
import socket
import threading
from pathlib import Path

import msgspec
import pytest

import seatproxy
from seatproxy.client.handles import client_of
from seatproxy.protocol import events, messages
from seatproxy.protocol.requests import Capture
from tests.fronts.agents.mcp_client import serve
from tests.fronts.cli.shell import new_shell
from tests.fronts.trace.reading import PARROT, steps
from tests.support.leftovers import eventually
from tests.toolkits.widgets.form import Form


@pytest.fixture(scope="module")
def parrot():
    with seatproxy.launch(PARROT) as app:
        app.wait_for_window("ready")
        yield app


def own_replies(app, width):
    """How many of 40 replies were to this caller's own requests."""
    right = 0
    for _ in range(20):
        right += app.capture(settle=False, region=(0, 0, width, 1)).width == width
        with pytest.raises(seatproxy.UnknownKey) as refusal:
            app.press_key(f"nokey{width}")
        right += f"'nokey{width}'" in str(refusal.value)
    return right


def test_forked_children_get_their_own_replies_and_leave_the_app_running(parrot):
    def child(width):
        with parrot:
            assert own_replies(parrot, width) == 40

    parrot.capture()  # which leaves a connection to inherit
    children = [multiprocessing.get_context("fork").Process(target=child, args=(n,)) for n in (10, 20, 30)]
    for each in children:
        each.start()
    assert own_replies(parrot, 40) == 40
    assert [(each.join(), each.exitcode) for each in children] == [(None, 0)] * 3
    assert len(parrot.windows) == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_app_and_its_windows_can_be_sent_to_a_pool(parrot, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        pool.starmap(seatproxy.App.type_text, [(parrot, f"{method}\n")])
        pool.map(seatproxy.Window.activate, parrot.windows)
        frames = pool.starmap(seatproxy.App.capture, [(parrot, False, (0, 0, n, 1)) for n in range(1, 9)])
        with pytest.raises(seatproxy.UnknownKey):
            pool.apply(seatproxy.App.press_key, (parrot, "nokey"))
    assert [frame.width for frame in frames] == list(range(1, 9))
    assert parrot.wait_for_window(f"said {method}")


def test_threads_get_their_own_replies(parrot):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        assert list(pool.map(own_replies, [parrot] * 6, range(1, 7))) == [40] * 6


def test_python_the_command_line_and_mcp_share_a_seat_its_refs_and_its_trace(tmp_path):
    with new_shell() as shell, Form("gtk3", tmp_path) as form:
        words = "--name", "form", "--trace", tmp_path / "traces", "--", *form.command
        run = Path(shell.ok("launch", *words, env=form.env)["trace"])
        tree = shell.ok("tree")["tree"]
        name, unlock = (
            re.search(rf"{row}.*\[(e\d+)\]", tree)[1] for row in ('textbox "Name"', 'button "Unlock"')
        )
        with shell.in_process(), seatproxy.connect("form") as app:
            app.ref(name).fill("from Python")
            assert app.trace_path == run
            app.key_down("shift")
        form.wait_for("changed", name="Name", text="from Python")
        with pytest.raises(seatproxy.SeatClosed):
            app.tree()
        shell.ok("batch", shell.batch_file({"type": "key", "key": "shift", "state": "up"}))
        form.env["XDG_RUNTIME_DIR"] = str(shell.home)
        with serve(form, "--seat", "form") as server:
            assert "launch" not in server.tools()
            server.call("click", ref=unlock)
        form.wait_for("clicked", name="Unlock")
        with shell.in_process():
            seatproxy.connect().stop()
        assert shell.ok("list") == {"seats": []}
    assert [step["kind"] for step in steps(run)] == ["launch", "fill", "key", "batch", "click"]


def test_events_tell_of_windows_frames_and_the_exit():
    with seatproxy.launch(PARROT) as app:
        client, seen = client_of(app), []
        app.wait_for_window("ready")
        start = client.capture(Capture())[1].version
        assert client.call(events.WaitForEvents(start, frames=False, timeout=0.01)) == []
        app.type_text("hello\n")
        app.wait_for_window("said hello")
        retitled, drawn = client.call(events.WaitForEvents(start))
        assert (type(retitled), retitled.title, type(drawn)) == (
            events.WindowRetitled,
            "said hello",
            events.FrameDrawn,
        )
        app.press_key("ctrl+d")
        while not (seen and isinstance(seen[-1], events.Exited)):
            seen += client.call(events.WaitForEvents(seen[-1].version if seen else 0, frames=False))
    opened, *_, closed, exited = seen
    assert (type(opened), type(closed), closed.id) == (events.WindowOpened, events.WindowClosed, opened.id)
    assert exited.error["kind"] == "AppExited"


def exchange(peer, message):
    body = msgspec.msgpack.encode(message)
    peer.sendall(messages.LENGTH.pack(len(body)) + body)
    return msgspec.msgpack.decode(peer.recv(1 << 16)[messages.LENGTH.size :])


@pytest.mark.parametrize(("fields", "version"), [({}, 1), ({"protocol": 99}, 99)])
def test_a_client_of_another_version_is_told_so(parrot, fields, version):
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect(f"{client_of(parrot).path}/control")
        error = exchange(peer, {"type": "WaitForApp", **fields})["error"]
    assert error["kind"] == "SeatClosed"
    assert f"speaks protocol {messages.VERSION}, and this program speaks {version}" in error["message"]


def test_a_seat_of_the_first_release_is_named_as_such(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("r")))
    path, held, lock = seatproxy.linux.directory.create("old")
    record = {"command": ["foot"], "pid": 1, "transport": "wayland", "trace": None, "seat_pid": os.getpid()}
    Path(path, "detached-1.json").write_text(json.dumps(record))

    def answer_as_it_did():
        with listener.accept()[0] as peer:
            peer.recv(1 << 16)
            body = msgspec.msgpack.encode({"value": {"pid": 1}, "error": None})
            peer.sendall(messages.LENGTH.pack(len(body)) + body)

    with socket.create_server(f"{path}/control", family=socket.AF_UNIX) as listener:
        threading.Thread(target=answer_as_it_did).start()
        with pytest.raises(seatproxy.SeatClosed, match=r"speaks protocol 1.*seatproxy stop"):
            seatproxy.connect("old")
    os.close(held)
    os.close(lock)
    assert eventually(lambda: not seatproxy.client.named.running())
