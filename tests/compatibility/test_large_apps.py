"""Apps that only `make matrix` installs. With tests/toolkits/behaviour they fill the matrix."""

import pytest

import seatproxy
from seatproxy.linux import processes
from tests.support.driven import drive, on_host
from tests.support.leftovers import eventually


@pytest.fixture(autouse=True)
def on_the_chosen_host(host):
    with on_host(host):
        yield


@pytest.mark.parametrize("app_name", ["opengl"])
def test_a_window_drawn_with_opengl_is_seen_and_driven(app_name, tmp_path, host):
    with drive("gtk4", tmp_path, host=host, env={"GSK_RENDERER": "gl"}) as driven:
        assert b"libEGL_mesa" in processes.loaded_files(driven.app.pid)
        driven.check_typing("hé")
        for lit in (True, False, True):
            driven.app.press_key("F2")
            assert driven.lamp() == lit
        driven.click("menu", button="right")
        driven.click("alpha")
        driven.probe.wait_for("chose", item="Alpha")


@pytest.mark.parametrize("app_name", ["vulkan"])
def test_a_cube_drawn_with_vulkan_turns_until_space_pauses_it(app_name):
    script = "command -v vkcube-wayland && exec vkcube-wayland; exec vkcube --wsi wayland"
    with seatproxy.launch(["sh", "-c", script], transport="wayland") as app:
        assert app.wait_for_change().array.std() > 10
        app.press_key("space")
        paused = app.capture()
        with pytest.raises(seatproxy.Timeout):
            app.wait_for_change(since=paused, timeout=0.5)
        app.press_key("space")
        app.wait_for_change(since=paused)


@pytest.mark.parametrize("app_name", ["libreoffice"])
def test_libreoffice_writer_takes_text_and_saves_it(app_name, tmp_path):
    document, text = tmp_path / "letter.fodt", "Grüße, 你好 👍"
    office = 'xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"'
    document.write_text(
        f'<?xml version="1.0"?><office:document {office} office:version="1.2" office:mimetype='
        '"application/vnd.oasis.opendocument.text"><office:body><office:text/></office:body></office:document>'
    )
    profile = tmp_path / "profile/user"
    profile.mkdir(parents=True)
    settings = (
        ("Setup/Office", "FirstStartWizardCompleted", "true"),
        ("Setup/Product", "ooSetupLastVersion", "99.9"),
        ("Office.Common/Misc", "FirstRun", "false"),
        ("Office.Common/Misc", "ShowTipOfTheDay", "false"),
    )
    (profile / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        + "".join(
            f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}">'
            f"<value>{value}</value></prop></item>"
            for path, name, value in settings
        )
        + "</oor:items>"
    )
    command = ["soffice", f"-env:UserInstallation={profile.parent.as_uri()}", "--nologo", document]
    env = {"SAL_USE_VCLPLUGIN": "gtk3", "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    with seatproxy.launch(command, env=env, timeout=90) as app:
        app.wait_for_window("letter")
        app.wait_idle()
        app.type_text(text)
        app.press_key("ctrl+a")
        app.press_key("ctrl+c")
        assert app.get_clipboard() == text
        app.press_key("ctrl+s")
        assert eventually(lambda: "Grüße" in document.read_text())
