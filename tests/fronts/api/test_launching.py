"""What launch gives the app, and what it returns on."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import seatproxy
from tests.support.leftovers import environment_of, eventually

STARTING = ["/usr/bin/python3", str(Path(__file__).parents[2] / "probes/starting.py")]
FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def test_a_temporary_home_hides_the_persons_and_goes_with_the_seat(tmp_path, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    for name in FOLDERS:
        monkeypatch.setenv(name, str(tmp_path))
    script = "".join(f'touch "${name}/mine"; ' for name in FOLDERS) + "chmod 500 ~/.cache; exec foot"
    with seatproxy.launch(["sh", "-c", script], home="temporary", env=dict(os.environ)) as app:
        home = Path(environment_of(app.pid)["HOME"])
        assert len(list(home.rglob("mine"))) == len(FOLDERS)
        assert Path(environment_of(app.pid)["TMPDIR"]).parent == home
    assert not home.exists()
    assert not list(tmp_path.iterdir())


def javas_settings(**options):
    with seatproxy.Seat(**options) as seat:
        command = ["java", "-XshowSettings:properties", "-version"]
        return subprocess.run(command, env=seat.env, capture_output=True, text=True).stderr


@pytest.mark.parametrize("env", [{}, {"JAVA_TOOL_OPTIONS": None}], ids=["bridge", "no bridge"])
def test_java_gets_the_same_home(tmp_path, env):
    said = javas_settings(home=tmp_path / "it's mine", env=env)
    assert f"user.home = {tmp_path}/it's mine\n" in said
    assert ("assistive_technologies" in said) == (not env)


def test_javas_preferences_are_kept_apart_without_its_bridge(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Dinherited=1")
    said = javas_settings(env={"JAVA_TOOL_OPTIONS": None})
    assert f"java.util.prefs.userRoot = {tmp_path}/" in said
    assert "inherited" not in said
    assert "assistive_technologies" not in said


def test_the_class_that_loads_javas_bridge_is_valid():
    """Java does not verify it by itself, and aborts if it collects garbage while an invalid class runs."""
    with seatproxy.Seat(home="temporary") as seat:
        command = ["java", "-Xverify:all", "SeatproxyAtkGuard"]
        said = subprocess.run(command, env=seat.env, capture_output=True, text=True).stderr
    assert "Main method not found in class SeatproxyAtkGuard" in said  # so it passed the verifier


def test_a_home_that_is_given_is_made_and_kept(tmp_path, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.chdir(tmp_path)
    with seatproxy.Seat(home=Path("temporary"), env={"XDG_CACHE_HOME": "/chosen"}) as seat:
        assert (seat.env["HOME"], seat.env["XDG_CACHE_HOME"]) == (str(tmp_path / "temporary"), "/chosen")
        scratch = Path(seat.env["TMPDIR"])
        assert scratch.is_dir()
    assert not scratch.exists()
    assert (tmp_path / "temporary/.config").is_dir()


def test_window_names_the_one_to_wait_for():
    script = "foot --title=first sh -c 'foot --title=\"the second\"'"
    with seatproxy.launch(["sh", "-c", script], window="second") as app:
        assert [window.title for window in app.windows if window.active] == ["the second"]


def test_a_window_that_never_comes_is_reported_with_those_that_did():
    with pytest.raises(seatproxy.Timeout, match=r"'nope'.*\['only'\]"):
        seatproxy.launch(["foot", "--title=only", "cat"], window="nope", timeout=3)


def titles(app):
    return [window.title for window in app.windows if window.active]


@pytest.mark.parametrize(
    ("way", "transport"),
    [
        ("timed-splash", "wayland"),
        ("busy-splash", "wayland"),
        ("timed-splash", "xwayland"),
        ("fixed", "wayland"),
    ],
)
def test_launch_returns_on_the_real_window(way, transport):
    with seatproxy.launch([*STARTING, way], transport=transport) as app:
        assert titles(app) == ["main"]


def test_a_question_with_no_parent_that_follows_the_window_is_not_buried_under_it():
    with seatproxy.launch([*STARTING, "asking"], screen=(800, 600)) as app:
        app.wait_for_window("question")
        assert titles(app) == ["question"]
        app.press_key("Escape")
        app.wait_for_window("answered")


def test_a_window_that_resizes_itself_before_it_is_drawn_still_fills_the_screen():
    with seatproxy.launch([*STARTING, "self-sized"], screen=(800, 600)) as app:
        app.capture()
        assert [window.size for window in app.windows] == [(800, 600)]


def test_an_app_whose_only_window_looks_like_a_splash_screen_still_starts():
    with seatproxy.launch([*STARTING, "only-a-splash"]) as app:
        assert app.capture().region == (0, 0, 300, 200)


def test_an_app_that_halts_under_wayland_hints_is_tried_on_x11(tmp_path):
    script = 'echo >> launches; test "$GDK_BACKEND" = x11 && exec xterm; sleep 600 | cat'
    with seatproxy.launch(["sh", "-c", script], cwd=tmp_path) as app:
        assert app.transport == "xwayland"
    assert (tmp_path / "launches").read_text() == "\n\n"


def test_a_wrapper_that_takes_its_time_is_run_once(tmp_path):
    with seatproxy.launch(["sh", "-c", "echo >> launches; sleep 4; foot"], cwd=tmp_path) as app:
        assert app.transport == "wayland"
    assert (tmp_path / "launches").read_text() == "\n"


def test_an_app_that_a_wrapper_left_running_is_tried_on_x11_when_it_fails():
    script = '(sleep 0.2; test "$GDK_BACKEND" = x11 && exec xterm) &'
    with seatproxy.launch(["sh", "-c", script]) as app:
        assert app.transport == "xwayland"


@pytest.mark.parametrize(
    "script",
    [
        "(foot head -n 1; sleep 1; foot --title=next) &",
        "foot head -n 1; (sleep 1; foot --title=next) &",
    ],
)
def test_a_gap_between_two_windows_is_no_exit(script):
    with seatproxy.launch(["sh", "-c", script]) as app:
        app.press_key("Enter")
        assert app.wait_for_window("next")


@pytest.mark.parametrize("helper", ["sleep 600", "while sleep 0.5; do :; done"])
def test_an_app_that_has_quit_is_reported_though_it_left_a_helper(helper):
    with seatproxy.launch(["sh", "-c", f"({helper}) & exec foot sh -c 'read line'"]) as app:
        app.press_key("Enter")
        with pytest.raises(seatproxy.AppExited, match="status 0"):
            app.wait_for_window("never", timeout=20)


@pytest.mark.parametrize(
    ("script", "transport"),
    [
        ('exec "$@"', "wayland"),
        ('exec "$@"', "xwayland"),
        ('"$@"; exit $?', "xwayland"),
        ('"$@" &', "wayland"),
    ],
)
def test_a_call_during_which_the_app_crashes_raises(script, transport):
    with seatproxy.launch(["sh", "-c", script, "sh", *STARTING, "plain"], transport=transport) as app:
        with pytest.raises(seatproxy.AppExited, match="signal 6") as caught:
            app.type_text("abxd")
        assert caught.value.returncode == -signal.SIGABRT


def test_a_failing_status_with_a_traceback_is_a_crash():
    with seatproxy.launch([*STARTING, "plain"]) as app, pytest.raises(seatproxy.AppExited, match="Traceback"):
        app.press_key("e")


@pytest.mark.parametrize(("key", "transport", "status"), [("q", "xwayland", 0), ("c", "wayland", 1)])
def test_a_key_that_makes_the_app_quit_is_no_error(key, transport, status):
    with seatproxy.launch([*STARTING, "plain"], transport=transport) as app:
        app.press_key(key)
        with pytest.raises(seatproxy.AppExited, match=f"status {status}"):
            app.wait_for_window("never")


@pytest.mark.parametrize("name", ["é", "a b"])
def test_the_machines_folders_may_have_any_name(name, tmp_path_factory, monkeypatch):
    (folder := tmp_path_factory.mktemp("r") / name).mkdir()
    for variable in ("XDG_RUNTIME_DIR", "HOME", "TMPDIR"):
        monkeypatch.setenv(variable, str(folder))
    with seatproxy.launch([*STARTING, "plain"], home="temporary") as app:
        assert "main" in str(app.tree())


def test_spawn_returns_on_the_new_programs_window_and_the_seat_outlives_the_first():
    with seatproxy.launch(["foot", "--title=first", "head", "-n", "1"]) as app:
        first = app.windows[0]
        app.spawn([*STARTING, "plain"])
        assert titles(app) == ["main"]
        with pytest.raises(seatproxy.AppExited, match=r"(?s)status 3.*oops"):
            app.spawn(["sh", "-c", "echo oops >&2; exit 3"])
        with pytest.raises(seatproxy.MissingProgram):
            app.spawn(["no-such-program"])
        first.activate()
        app.press_key("Enter")
        assert eventually(lambda: [window.title for window in app.windows] == ["main"])
        assert app.capture().width


def test_a_daemon_with_a_client_is_one_app(tmp_path):
    script = "foot --server=s --print-pid=1 | head -n 1 > up & until test -s up; do sleep 0.05; done"
    script += "; footclient -s s --no-wait sh -c 'cat > typed'"
    with seatproxy.launch(["sh", "-c", script], cwd=tmp_path) as app:
        app.type_text("hello\n")
        assert eventually(
            lambda: (tmp_path / "typed").exists() and (tmp_path / "typed").read_text() == "hello\n"
        )
