import seatproxy
from seatproxy import expect
from tests.apps.office import write_text


def test_an_x11_app_does_not_take_a_doubled_letter_for_a_held_key(tmp_path):
    """Without its GTK plug-in, LibreOffice drops a press that has the time of the release before it."""
    command = ["soffice", "--norestore", "--nologo", write_text(tmp_path / "minutes.fodt")]
    with seatproxy.launch(command, home="temporary", env={"SAL_USE_VCLPLUGIN": "gen"}, timeout=90) as app:
        app.wait_idle()
        app.press_key("ctrl+a")
        app.type_text("Hello 1100 bookkeeper")
        app.press_key("ctrl+a")
        app.press_key("ctrl+c")
        expect.poll(app.get_clipboard).to_equal("Hello 1100 bookkeeper")
