import re
from pathlib import Path
from xml.etree import ElementTree

from tests.fronts.trace.reading import lines, steps
from tests.support.hosts import HOSTS

HOME_TESTS = """
    import os, pathlib, pytest

    SHOWS_ITS_HOME = ["foot", "sh", "-c", '''
        touch ~/mine "$XDG_CONFIG_HOME/mine" "$XDG_DATA_HOME/mine"
        touch "$XDG_STATE_HOME/mine" "$XDG_CACHE_HOME/mine"
        printf "\\\\033]2;home=%s\\\\a" "$HOME"; exec cat''']

    def home_of(app):
        return pathlib.Path(app.wait_for_window("home=").title.removeprefix("home="))

    def test_each_app_has_a_new_home(launch, tmp_path):
        homes = {home_of(launch(SHOWS_ITS_HOME)) for _ in range(2)}
        assert [len(list(home.rglob("mine"))) for home in homes] == [5, 5]
        assert all(home.is_relative_to(tmp_path.parent) for home in homes)

    def test_a_home_can_be_given(launch, tmp_path):
        assert home_of(launch(SHOWS_ITS_HOME, home=tmp_path)) == tmp_path

    def test_fails(launch):
        app = launch(["foot", "cat"])
        app.type_text("hello")
        pathlib.Path("pid").write_text(str(app.pid))
        assert app.windows == [], "my own words"

    def test_cannot_launch(launch):
        launch(["sh", "-c", "exit 7"], transport="wayland")

    @pytest.fixture
    def spoilt(launch):
        yield launch(["foot", "cat"])
        raise RuntimeError("in teardown")

    def test_fails_in_teardown(spoilt):
        pass
"""


def test_under_xdist_apps_get_throwaway_homes_and_only_failures_leave_a_trace(project):
    project.write(HOME_TESTS)
    real_home = project.path / "real-home"
    real_home.mkdir()
    said = project.run(
        "-n2",
        "--junitxml=junit.xml",
        status=1,
        HOME=str(real_home),
        XDG_CONFIG_HOME=str(real_home),
        WAYLAND_DISPLAY="not-to-be-used",
    )
    assert "2 failed, 3 passed, 1 error" in said
    assert not list(real_home.iterdir())
    assert not Path("/proc", (project.path / "pid").read_text()).exists()

    pages = {page.parts[-3].partition("-")[0]: page for page in project.results.rglob("trace.html")}
    assert pages.keys() == {"test_fails", "test_cannot_launch", "test_fails_in_teardown"}
    assert len(list(project.results.iterdir())) == 3
    assert set(re.findall(r"seatproxy trace -+\n(.*)", said)) == set(map(str, pages.values()))
    properties = ElementTree.parse(project.path / "junit.xml").iterfind(".//*[@name='seatproxy_trace']")
    assert {entry.get("value") for entry in properties} == set(map(str, pages.values()))
    assert "AppExited" in said and "seatproxy/client" not in said  # whose frames would show secret arguments
    run = pages["test_fails"].parent
    assert [step["kind"] for step in steps(run)] == ["launch", "text", "test"]
    assert "my own words" in steps(run)[-1]["error"]["message"]
    assert steps(run)[-1]["after"]["title"] == "foot"
    assert lines(run, "end")
    outcomes = {name: lines(page.parent, "test")[-1]["outcome"] for name, page in pages.items()}
    assert outcomes == {
        "test_fails": "failed",
        "test_cannot_launch": "failed",
        "test_fails_in_teardown": "error in teardown",
    }


def test_flags_show_the_app_on_the_desktop_and_choose_the_traces_kept(project):
    project.write("""
        import pytest, seatproxy

        def test_is_on_the_desktop(launch):
            with pytest.raises(seatproxy.UsageError, match="window on a desktop"):
                launch(["foot", "cat"]).watch()
    """)
    assert "needs a desktop" in project.run("--seatproxy-headed", status=4)
    with HOSTS["sway"]() as host:
        flags = "--seatproxy-headed", "--seatproxy-trace=all", "--seatproxy-output=kept"
        project.run(*flags, WAYLAND_DISPLAY=str(host.socket))
        assert "1 failed" in project.run("--seatproxy-trace=none", status=1, WAYLAND_DISPLAY=str(host.socket))
    assert len(list(project.path.glob("kept/*/*/trace.html"))) == 1
    assert not project.results.exists()


def test_a_project_that_does_not_use_it_imports_next_to_nothing(project):
    project.write("""
        import sys

        def test_modules():
            assert not {"msgspec", "numpy", "PIL", "trio", "xwayland"} & sys.modules.keys()
            ours = {name.removeprefix("seatproxy.") for name in sys.modules if name.startswith("seatproxy.")}
            assert ours == {"errors", "geometry", "testing", "testing.plugin"}
    """)
    project.run()
    assert not project.results.exists()


def test_the_plugin_works_with_debians_own_pytest(project, tmp_path):
    """Debian 12 has pytest 7.2 and pluggy 1.0."""
    (debian := tmp_path / ".debian").mkdir()
    for name in ("pytest", "_pytest", "pluggy"):
        (debian / name).symlink_to(Path("/usr/lib/python3/dist-packages", name))
    project.write("""
        import os, pytest

        def test_unrelated():
            assert os.path.realpath(pytest.__file__).startswith("/usr/lib/")

        def test_with_an_app(launch, assert_screenshot):
            assert_screenshot(launch(["foot", "cat"]))
    """)
    env = {"PYTHONPATH": str(debian), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    said = project.run("-pseatproxy.testing.plugin", status=1, **env)
    assert "1 failed, 1 passed" in said and "there is no baseline" in said
    (page,) = project.results.rglob("*.html")
    assert str(page) in said
