"""What a trace says of how a run went wrong."""

import asyncio
import os
import signal
import subprocess
import sys
import threading

import pytest

import seatproxy
from seatproxy import aio, expect
from seatproxy.client.episodes import EpisodeNotes
from seatproxy.client.handles import client_of
from tests.fronts.trace.reading import PARROT, everything_in, lines, steps
from tests.support.leftovers import eventually


@pytest.mark.parametrize(
    "script",
    [
        "app = launch()\napp.locator('button').text(timeout=0.1)",
        "with launch() as app:\n  app.locator('button').text(timeout=0.1)",
    ],
    ids=["left running", "with"],
)
def test_the_error_that_a_script_dies_of_is_its_last_step_with_a_picture(tmp_path, script):
    start = "import seatproxy\nlaunch = lambda: seatproxy.launch(['foot', 'cat'], trace='.')\n"
    (tmp_path / "it.py").write_text(start + script)
    done = subprocess.run([sys.executable, "it.py"], cwd=tmp_path, capture_output=True, text=True)
    (log,) = tmp_path.glob("*/trace.jsonl")
    _, last = steps(log.parent)
    assert last["kind"] == "raised" and last["error"]["message"] in done.stderr
    assert last["after"]["title"] == "foot" and last["calls"][0]["line"] == 4


def test_an_error_on_whose_way_the_app_is_quit_has_a_picture(tmp_path):
    with pytest.raises(ValueError), seatproxy.launch(["foot", "cat"], trace=tmp_path) as app:
        try:
            raise ValueError("the test's own")
        finally:
            app.quit()
    raised = next(step for step in steps(app.trace_path) if step["kind"] == "raised")
    assert raised["error"]["message"] == "the test's own" and raised["after"]["title"] == "foot"


def test_polls_windows_turns_ctrl_c_and_text_after_a_crash_are_told_truly(tmp_path):
    try:
        raise ValueError("from before the launch")
    except ValueError:
        with seatproxy.launch(PARROT, trace=tmp_path) as app:
            run = app.trace_path
            app.wait_for_window("ready")
            expect.poll(lambda: "a-password").to_equal("a-password")
            with pytest.raises(seatproxy.ExpectationFailed):
                expect.poll(list, timeout=0.01).to_be_truthy()

            notes = EpisodeNotes(client_of(app))
            app.type_text("unproven\n")
            app.type_text("marked-password\n", secret=True)
            notes.turn("write('unproven'); write('marked-password')", None)
            notes.turn([{"type": "text", "txet": "misspelt-password", "secret": True}], "Refused.")

            def interrupt():
                assert eventually(lambda: steps(run)[-1]["details"] == {"title": "never"})
                os.kill(os.getpid(), signal.SIGINT)

            threading.Thread(target=interrupt).start()
            with pytest.raises(KeyboardInterrupt):
                app.wait_for_window("never")
            with pytest.raises(seatproxy.AppExited):
                app.type_text("q\n")
                app.wait_for_window("gone")
            with pytest.raises(seatproxy.AppExited):
                app.type_text("late-password")
    _, _, passed, failed, _, _, turn, _, cancelled, *_, late = steps(run)
    assert passed["details"] == {"function": "<lambda>", "to": "equal"} and "error" not in passed
    assert failed["kind"] == "poll" and failed["error"]["type"] == "ExpectationFailed"
    assert turn["details"] == {"sent": "write('unproven'); write('[secret]')"}
    assert "Ctrl+C" in cancelled["error"]["message"]
    assert late["details"]["actions"][0]["text"] == "[not sent]"
    assert len(lines(run, "window")) == 1
    assert b"-password" not in everything_in(run)


def test_an_awaited_poll_that_fails_is_a_step_and_ends_the_run(tmp_path):
    async def run():
        async with aio.launch(["foot", "cat"], trace=tmp_path):
            await aio.expect.poll(list, timeout=0.01).to_be_truthy()

    with pytest.raises(seatproxy.ExpectationFailed):
        asyncio.run(run())
    _, poll, raised = steps(next(tmp_path.glob("*/trace.jsonl")).parent)
    assert (poll["kind"], raised["kind"]) == ("poll", "raised") and poll["error"] == raised["error"]
