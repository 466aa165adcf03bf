import seatproxy
from tests.apps.manual.pages import covers
from tests.support.own_desktop import own_desktop


@covers("docs/attach.md#windows-that-are-already-open")
def test_an_open_editor_is_filled_saved_and_read(reader, blocks):
    python, shell = blocks
    (notes := reader.folder / "notes.txt").write_text("")
    with (
        own_desktop("xvfb") as desktop,
        desktop.running(["mousepad", str(notes)]) as editor,
        desktop.entered(),
    ):
        desktop.wait(lambda: any("notes.txt" in each.title for each in seatproxy.attachable()), "a window")
        assert "notes.txt" in reader.python(python)[0]
        desktop.wait(lambda: notes.read_text() == "Buy tea", "the saved file")
        assert reader.results(shell)[2]["text"] == "Buy tea"
        assert editor.poll() is None
