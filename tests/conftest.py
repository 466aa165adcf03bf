import contextlib
import os
import re
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import hosts
from tests.support.hyprland import hyprland

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# To keep `make test` short. Each of these tests still runs there with its other parameters.
LEFT_TO_LONG = re.compile(
    r"""desktop/.*\b(firefox|qt5|swing|gtk4)\b
    | (held_modifier_stays|hidden_window_keeps|every_scale_and_rotation).*\[chromium
    | test_clicks_keys_menus_and_dialogs_work\[(sway-|mutter-qt6)
    | keeps_its_own_layout.*\[(chromium|xterm)-(de|fr)
    | behaviour/.*\b(chromium-x11|gtk3-x11|qt5|firefox|swing)\b
    | pastes_html_and_pictures.*\[xwayland
    | test_vocabulary.*(qt5-x11|far_down_it_is\[gtk4)
    | gym/test_screen.*\[qt6
    | test_the_commands_observe_and_act_once
    | test_a_form_is_recorded.*gtk3
    | test_barrier.*\bswing\b
    | widgets/test_toolkits.*(qt6-x11|(scaled_output|rows_in_view)\[(firefox|gtk4))
    | test_faults.*\[dragging-(app-19|sway|Xwayland|dbus|seat)
    | does_not_start_xwayland\[firefox
    | installed_package.*\[git""",
    re.VERBOSE,
)

# No test may open a window on the desktop of whoever runs it.
for variable in ("WAYLAND_DISPLAY", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS"):
    os.environ.pop(variable, None)
# Each harness starts a new Python for its seats, which should not have to compile its packages first.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A background job ignores Ctrl+C, and so would every program that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    if config.getoption("--long"):
        settings.register_profile("long", settings.get_profile("seeded"), max_examples=5000)
        settings.load_profile("long")


def pytest_addoption(parser):
    parser.addoption("--host", help="run tests/toolkits/behaviour on this compositor, such as weston")
    parser.addoption("--long", action="store_true", help="run the long forms, and every toolkit everywhere")


def pytest_collection_modifyitems(config, items):
    if not (config.getoption("--long") or config.getoption("--host")):
        config.hook.pytest_deselected(items=[item for item in items if LEFT_TO_LONG.search(item.nodeid)])
        items[:] = [item for item in items if not LEFT_TO_LONG.search(item.nodeid)]


@pytest.fixture(scope="session", autouse=True)
def _data_home_of_shared_fixtures(tmp_path_factory):
    """A launch keeps the app's settings there, which must not be in the home of whoever runs the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def _data_home(monkeypatch):
    """No test finds the settings that another left."""
    monkeypatch.setenv("XDG_DATA_HOME", f"{os.environ['XDG_DATA_HOME']}/{os.urandom(6).hex()}")


@pytest.fixture(scope="session")
def host(request):
    """The compositor named by --host, or None for a private sway per launch."""
    name = request.config.getoption("--host")
    known = hosts.HOSTS | {"hyprland": hyprland}
    with known[name]() if name else contextlib.nullcontext() as running:
        yield running


@pytest.fixture
def sway():
    """A desktop for this test alone, which it may change."""
    with hosts.sway() as running:
        yield running


@pytest.fixture
def persons_home(tmp_path, monkeypatch):
    """A made-up person's, which the harness has as its own."""
    (home := tmp_path / "ana").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TMPDIR"):
        monkeypatch.delenv(name, raising=False)
    return home
