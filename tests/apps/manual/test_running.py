"""The page on replacing xvfb-run."""

from tests.apps.manual.pages import covers


@covers("docs/run.md#replacing-xvfb-run", "docs/run.md#from-python")
def test_x11_tools_run_from_the_shell_and_from_python(reader, blocks):
    shell, python = blocks
    assert reader.shell(shell) == "1280 800\n"
    assert "Mousepad" in reader.python(python)[0]
