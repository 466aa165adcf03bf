"""With the default home, real apps keep what they save, and leave the person's settings alone."""

import subprocess

import pytest

import seatproxy
from tests.apps import flatpaks
from tests.apps.test_launching import CHROMIUM, site
from tests.support.leftovers import eventually
from tests.support.person_home import files_of, write

APPS = ".local/share/seatproxy/apps-1"


def close(app):
    app.windows[0].close()
    with pytest.raises(seatproxy.AppExited):
        app.wait_for_window("never")


def mozilla_profile(root):
    profiles = "[Profile0]\nName=default\nIsRelative=1\nPath=theirs\nDefault=1\n"
    return {f"{root}/profiles.ini": profiles, f"{root}/theirs/prefs.js": "// theirs\n"}


@pytest.mark.parametrize("browser", [CHROMIUM, ["firefox-esr"]], ids=["chromium", "firefox"])
def test_a_browser_keeps_its_login_and_runs_twice_at_once(browser, persons_home):
    write(persons_home, mozilla_profile(".mozilla/firefox") | {".config/chromium/Local State": "{}"})
    before = files_of(persons_home)
    with site() as (url, cookies):
        with seatproxy.launch([*browser, url], window="logged in", timeout=90) as app:
            assert cookies.get_nowait() is None
            close(app)
        with seatproxy.launch([*browser, url], window="logged in", timeout=90) as first:
            assert cookies.get_nowait() == "login=me"
            with seatproxy.launch([*browser, url], window="logged in", timeout=90):
                assert cookies.get_nowait() is None
                assert len(first.windows) == 1
    assert files_of(persons_home) == before


def test_thunderbird_gets_a_profile_of_its_own_even_from_a_launcher_that_cannot_be_read(persons_home):
    write(persons_home, mozilla_profile(".thunderbird"))
    before = files_of(persons_home)
    opaque = ["/usr/bin/python3", "-c", "import os; os.execlp('thunderbird', 'thunderbird')"]
    with seatproxy.launch(["thunderbird"], timeout=90), seatproxy.launch(opaque, timeout=90):
        assert len(list((persons_home / APPS).glob("*/mozilla/*/.parentlock"))) == 2
    assert files_of(persons_home) == before


def test_libreoffice_runs_twice_at_once_and_saves_in_the_persons_home(persons_home):
    write(persons_home, {"a.txt": "a", "b.txt": "b"})
    with (
        seatproxy.launch(["soffice", "a.txt"], cwd="~", window="a.txt", timeout=90) as first,
        seatproxy.launch(["soffice", "b.txt"], cwd="~", window="b.txt", timeout=90),
    ):
        assert not [window for window in first.windows if "b.txt" in window.title]
    assert not (persons_home / ".config/libreoffice").exists()


@pytest.mark.parametrize(
    ("program", "theme"),
    [
        ("mousepad", {".config/gtk-3.0/gtk.css": "* { background: #123456; }"}),
        ("kate", {".config/kdeglobals": "[Colors:Window]\nBackgroundNormal=18,52,86\n"}),
    ],
)
def test_an_editor_has_the_persons_theme_and_saves_their_document(program, theme, persons_home):
    write(persons_home, theme | {"note.txt": "", ".config/katerc": "", ".config/Mousepad/accels.scm": ""})
    before = files_of(persons_home)
    with seatproxy.launch([program, "note.txt"], cwd="~", timeout=90) as app:
        app.type_text("hello")
        app.press_key("ctrl+s")
        assert eventually(lambda: "hello" in (persons_home / "note.txt").read_text())
        assert (app.capture().array[..., :3] == (0x12, 0x34, 0x56)).all(axis=-1).sum() > 1000
        close(app)
    assert files_of(persons_home) | {"note.txt": b""} == before


def test_xfconf_and_javas_preferences_are_kept(persons_home, tmp_path):
    prefs = (
        'var p = java.util.prefs.Preferences.userRoot(); System.out.print(p.get("k", "")); p.put("k", "v");'
    )
    write(tmp_path, {"P.java": f"class P {{ public static void main(String[] a) {{ {prefs} }} }}"})
    java, xfconf = ["java", tmp_path / "P.java"], ["xfconf-query", "-c", "app", "-p", "/size"]
    with seatproxy.Seat() as seat:
        assert subprocess.check_output(java, env=seat.env) == b""
        subprocess.run([*xfconf, "-n", "-t", "int", "-s", "7"], env=seat.env, check=True)
    with seatproxy.Seat() as seat:
        assert subprocess.check_output(java, env=seat.env) == b"v"
        assert subprocess.check_output(xfconf, env=seat.env) == b"7\n"
    assert list(persons_home.glob(f"{APPS}/seat/java/.java/.userPrefs/prefs.xml"))
    assert not files_of(persons_home)


def test_a_flatpak_gets_settings_of_its_own_unless_it_may_see_the_home(persons_home):
    flatpaks.install(persons_home)
    write(persons_home, {".config/user-dirs.dirs": 'XDG_DOWNLOAD_DIR="$HOME/Loads"\n', "Loads/a": "theirs"})
    script = f"cp {persons_home}/Loads/a $XDG_CONFIG_HOME/saved && exec foot cat"

    def saved_with(grant):
        command = ["flatpak", "run", f"--filesystem={grant}", "--command=sh", flatpaks.PROBE, "-c", script]
        seatproxy.launch(command, timeout=60).stop()
        return {str(path.relative_to(persons_home)) for path in persons_home.rglob("config/saved")}

    theirs = f".var/app/{flatpaks.PROBE}/config/saved"
    assert saved_with("xdg-download") == {f"{APPS}/{flatpaks.PROBE}/flatpak/{theirs}"}
    assert theirs in saved_with("home")
