"""Text that is not UTF-8 is refused, wherever a command takes text."""

import os

import pytest
from click.testing import CliRunner

from seatproxy.cli.group import group


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_the_clipboard_takes_plain_text_only_in_utf_8(shell, seat, encoding):
    seat.app.set_clipboard("before")
    data = ("café" if encoding == "latin-1" else "cafe").encode(encoding)
    assert "UTF-8" in shell.refused("clipboard", "--set", "-", stdin=data)
    assert seat.app.get_clipboard() == "before"


def test_a_byte_order_mark_is_no_part_of_the_text_and_other_types_keep_their_bytes(shell, seat):
    shell.ok("clipboard", "--set", "-", stdin="café".encode("utf-8-sig"))
    assert seat.app.get_clipboard() == "café"
    shell.ok("clipboard", "--set", "-", "--type", "text/html", stdin=b"caf\xe9")
    assert seat.app.get_clipboard(type="text/html") == b"caf\xe9"


@pytest.mark.parametrize(
    "line",
    [
        *("type ?", "key ?", "click 1 1 --modifiers ?", "fill --ref e1 ?", "text --ref ?", "text --ocr ?"),
        *("text --ref e1 --cell 0 ?", "select-option --ref e1 ?", "menu File ?", "clipboard --type ?"),
        *("mcp ?", "launch --window ? true", "record -o a.py --window ? true", "inspect --window ? true"),
    ],
)
def test_an_argument_that_is_text_must_be_utf_8(line, empty_shell):
    with empty_shell.in_process():
        result = CliRunner().invoke(group, line.replace("?", os.fsdecode(b"caf\xe9")).split())
    assert (result.exit_code, "Character 3 is not UTF-8" in result.output) == (2, True)
