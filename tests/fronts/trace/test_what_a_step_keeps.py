"""Source, log, tree, pictures and output: what the page shows of a step."""

import asyncio
import inspect
import os
import signal
import threading
import time

import pytest
import trio

import seatproxy
import seatproxy.aio
from seatproxy import expect
from seatproxy.linux import processes
from seatproxy.server.tracing.backlog import Backlog
from seatproxy.trace import reader, records, source
from tests.fronts.trace.reading import PARROT, everything_in, lines, output, picture, steps, tree
from tests.support import pixels
from tests.support.leftovers import eventually
from tests.toolkits.widgets.form import open_form


def log_in(app, password):
    app.locator("textbox", "Name").click()
    app.locator("textbox", "Password").fill(password)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("form")
    with open_form("gtk3", folder, trace=folder / "traces") as form:
        app = form.app
        app.locator("checkbox", "Subscribe").check()
        log_in(app, "unmarked-pw")
        app.locator("textbox", "Name").fill("marked" "-pw", secret=True)  # fmt: skip
        app.locator("textbox", "Code").fill("marked-pw"[:3])
        expect(app.locator("textbox", "Code")).to_have_text("mar")
        app.locator("textbox", "Name").click()
        for word in ("in ", "plain"):
            app.type_text(word)
        app.press_key("Tab")  # to the password
        app.type_text("typed-pw")
        app.set_clipboard("pasted-pw")  # that is pasted-pw
        with pytest.raises(seatproxy.NoMatch):
            app.locator("textbox", "Absent").fill("undelivered-pw", timeout=0.2)
        x, y, *_ = app.locator("button", "Open").bounds()
        app.click(x + 5, y + 5)
        run, clicked = app.trace_path, time.time()
        assert eventually(lambda: lines(run, "tree")[-1]["time"] > clicked)
    return run


def step_at(run, words):
    (step,) = (step for step in steps(run) if words in step["calls"][0]["text"])
    return step


def tree_of(run, step):
    (record,) = (each for each in lines(run, "tree") if each.get("step") == step["id"])
    return tree(run, record)


def test_a_step_has_the_lines_that_called_it(run):
    inner, outer = step_at(run, '"Password").fill')["calls"]
    text, first = inspect.getsourcelines(log_in)
    assert inner == {"file": __file__, "line": first + 2, "function": "log_in", "text": text[2].strip()}
    assert (outer["function"], outer["text"]) == ("run", 'log_in(app, "…")')
    assert step_at(run, "to_have_text")["calls"][0]["text"].endswith('"Code")).to_have_text("mar")')


def test_a_step_logs_what_it_waited_for(run):
    said = [text for _, text in step_at(run, '"Absent"')["log"]]
    assert said[0] == "waiting for locator(role='textbox', name='Absent')"
    assert said.count("nothing matches") == 1
    assert 'found checkbox "Subscribe"' in [text for _, text in step_at(run, '"Subscribe"')["log"]]


def test_a_step_has_the_tree_as_it_found_it_with_its_widget_marked(run):
    step = step_at(run, '"Subscribe"')
    (target,) = (widget for widget in tree_of(run, step) if widget.get("target"))
    assert (target["role"], target["name"], target["bounds"]) == ("checkbox", "Subscribe", step["target"])
    assert "checked" not in target.get("states", [])
    later = {widget.get("name"): widget for widget in tree_of(run, step_at(run, '"Absent"'))}
    assert "checked" in later["Subscribe"]["states"]
    assert later["Name"]["value"] == "[secret]in plain"


def test_the_tree_after_input_by_coordinates_is_read_while_nobody_calls(run):
    assert "OK" in [widget.get("name") for widget in tree(run, lines(run, "tree")[-1])]


def test_no_secret_is_in_any_source_line_tree_or_log(run):
    written = everything_in(run)
    assert b"-pw" not in written and b"marked" not in written
    assert step_at(run, "set_clipboard")["calls"][0]["text"] == 'app.set_clipboard("…")'


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('app.press_key("Enter")  # submit', None),
        (r'type_text("a\n\"b\" é", timeout=0.25, delivery="seat")', None),
        ('type_text(f"Ent{rest}er", 12, 1080)', None),
        ('go("Enter", "hun" + \'ter2\')  # hunter2', 'go("Enter", "…" + \'…\')'),
        (r'go("\x68unter2", b"it\"s", pin=987654)', 'go("…", "…", pin=…)'),
        ('go("""two\nlines""", "Enter")', 'go("""…""", "Enter")'),
        ("go(f\"{'hunter2'}\")", 'go("…")'),
        ('go("cut sho', 'go("…"'),
        ('go(state="hunter 2", mystate="hunter2")', 'go(state="…", mystate="…")'),
    ],
)
def test_a_literal_stays_in_the_source_only_if_the_step_says_it_anyway(text, kept):
    said = r'{"key":"Enter","text":"a\n\"b\" é","y":1080}'.encode()
    (call,) = source.vetted([records.Call("a.py", 1, "test", text)], said, None)
    assert call.text == (kept or text)


def test_a_call_does_not_wait_for_the_repaint_which_is_still_its_picture(traced):
    app, run = traced.app, traced.app.trace_path
    app.press_key("F8")  # the lamp comes on half a second later
    assert eventually(lambda: len(lines(run, "outcome")) > 1 and traced.lamp())
    app.stop()
    first, *_, last = (each for each in lines(run, "outcome") if each["id"] == steps(run)[-1]["id"])
    assert pixels.shows(picture(run, first["after"]), "lamp_off")
    assert pixels.shows(picture(run, last["after"]), "lamp_on")


def test_output_has_the_time_at_which_it_was_printed_and_a_flood_keeps_its_ends(tmp_path):
    script = "read a; echo early >&3; read a; (echo first; yes | head -c 9000000; echo last) >&3; exit"
    command = ["sh", "-c", f"exec foot --log-level=error sh -c 'exec 3>/proc/$PPID/fd/1; {script}'"]
    with seatproxy.launch(command, trace=tmp_path) as app:
        app.press_key("Enter")
        (early,) = eventually(
            lambda: [each for each in lines(app.trace_path, "output") if "early" in each["text"]]
        )
        app.press_key("Enter")
        assert eventually(lambda: lines(app.trace_path, "exit"))
    _, first, second = steps(app.trace_path)
    assert first["time"] < early["time"] < second["time"]
    said = output(app.trace_path, "stdout")
    assert said.startswith("early\nfirst\ny\n") and said.endswith("y\nlast\n") and len(said) < 2_000_000
    assert len(said) + sum(each.get("skipped", 0) for each in lines(app.trace_path, "output")) == 9_000_017


def test_a_killed_seat_has_every_async_call_that_returned(tmp_path):
    async def press_and_kill():
        async with seatproxy.aio.launch(PARROT, trace=tmp_path) as app:
            for _ in range(50):
                await app.press_key("F9")
            os.kill(processes.stat(app.pid).parent, signal.SIGKILL)
        return app.trace_path

    kept = reader.read(asyncio.run(press_and_kill())).entries
    keys = [entry for entry in kept if isinstance(entry, records.Step) and entry.kind == "key"]
    assert [key.calls[0].text for key in keys] == ['await app.press_key("F9")'] * 50


def test_a_slow_disk_holds_up_the_relay_once_and_nothing_is_reordered():
    backlog, done = Backlog("test"), []

    def write(name, seconds=0):
        time.sleep(seconds)
        done.append((name, threading.current_thread() is threading.main_thread()))

    backlog.do(lambda: write("slow", 0.01))
    backlog.do(lambda: write("second", 0.01))
    backlog.do(lambda: write("third"))
    trio.run(backlog.finish)
    assert done == [("slow", True), ("second", False), ("third", False)]
