"""`stop` lets an app finish its work, and `quit` ends it as a person would."""

import asyncio
from pathlib import Path

import pytest

import seatproxy
import seatproxy.aio

WORKING = ["/usr/bin/python3", "-B", Path(__file__).parents[2] / "probes/working.py"]


def launch(kind, folder, launch=seatproxy.launch):
    return launch([*WORKING, kind], cwd=folder, home="temporary")


@pytest.mark.parametrize("kind", ["computes", "sleeps", "writes", "animates", "delegates"])
def test_work_that_a_key_started_is_finished(kind, tmp_path):
    with launch(kind, tmp_path) as app:
        app.press_key("s")
    assert (tmp_path / "saved").read_text() == "whole"


def test_an_endless_loop_is_not_waited_for_to_the_limit(tmp_path, capfd):
    with launch("spins", tmp_path) as app:
        app.press_key("s")
    assert "still at work" not in capfd.readouterr().err


def test_a_loop_that_began_before_any_input_is_not_waited_for(tmp_path, capfd):
    """It takes new memory all the time, for which any other thread would be waited for to the limit."""
    loop = "open('looping', 'w').close()\nwhile True: b'x' * 50_000_000"
    command = ["sh", "-c", '/usr/bin/python3 -c "$0" & exec foot cat', loop]
    with seatproxy.launch(command, cwd=tmp_path) as app:
        seatproxy.expect.poll((tmp_path / "looping").exists).to_be_truthy()
        app.press_key("s")
    assert "still at work" not in capfd.readouterr().err


def test_quit_is_loud_about_a_question_and_then_lets_the_app_exit_by_itself(tmp_path):
    with launch("asks", tmp_path) as app:
        with pytest.raises(seatproxy.NotDelivered, match=r"Save changes\?"):
            app.quit()
        assert [window.title for window in app.windows] == ["Working", "Save changes?"]
        (tmp_path / "saved").touch()
        assert app.quit() == 3 and (tmp_path / "exited").exists()
        with pytest.raises(seatproxy.SeatClosed):
            app.capture()


def test_quit_closes_an_open_menu_first(tmp_path):
    with launch("writes", tmp_path) as app:
        app.locator("menu", "File").first.click()
        app.locator("menuitem", "Item").wait_for()
        assert app.quit() == 3


def test_quit_is_loud_about_an_app_that_outlives_its_window(tmp_path):
    with launch("stays", tmp_path) as app, pytest.raises(seatproxy.Timeout, match="had not exited"):
        app.quit(timeout=1)


def test_quit_can_be_awaited_and_waits_for_work(tmp_path):
    async def save_and_quit():
        async with launch("writes", tmp_path, seatproxy.aio.launch) as app:
            await app.press_key("s")
            return await app.quit()

    assert asyncio.run(save_and_quit()) == 3 and (tmp_path / "saved").read_text() == "whole"
