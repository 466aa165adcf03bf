"""The decisions behind an action's result and a batch's steps."""

import subprocess

import pytest

from seatproxy import LaunchConfig, Sandbox, UsageError
from seatproxy.actions import Click, Key, Text, Wait
from seatproxy.cli import batches, quoting
from seatproxy.commands import report
from seatproxy.commands.widgets import Fill, Set
from seatproxy.protocol.glance import Change
from seatproxy.server.input.requests import _must_wait


def test_changes_that_are_alike_share_a_line_and_the_rest_are_counted():
    changes = [Change("~", "textbox", '="a"'), *(Change("+", "button", f'"{name}"') for name in "ABCDE")]
    assert report._fitted(changes, 30) == ['~ textbox="a"', '+ button "A", "B"', "... 3 more"]
    assert report._fitted(changes, 100)[1:] == ['+ button "A", "B", "C", "D", "E"']


@pytest.mark.parametrize(
    ("typed", "shown", "became"),
    [
        ("teh total", ["It is the total now"], "the total"),
        ("total", ["Total"], "Total"),
        ('"quoted"', ["“quoted”"], "“quoted”"),
        ("total", ["Total", "total"], None),
        ("Item 12", ["Item 13"], None),
        ("=SUM(A1)", ["=SUM(A1) "], None),
        ("two  spaces", ["two spaces"], None),
        ("hello", ["Cancel", ""], None),
    ],
)
def test_typed_text_is_called_altered_only_if_its_like_is_shown_and_it_is_not(typed, shown, became):
    assert report._altered(typed, shown) == became


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"sandbox": True}, "every file that it saves is deleted"),
        ({"sandbox": True, "home": "/work"}, 'last only in "/work".'),
        ({"sandbox": Sandbox(writable=["/out"])}, 'last only in "/out". A Save dialog opens elsewhere'),
        ({"home": "temporary"}, "home folder are deleted"),
    ],
)
def test_a_launch_says_which_folders_last(options, said):
    assert said in report._lasting_folders(LaunchConfig(["any"], **options))
    assert report._lasting_folders(LaunchConfig(["any"])) is None


@pytest.mark.parametrize(
    ("before", "action", "waits"),
    [
        (Key("ctrl+s"), Key("Enter"), True),
        (Key("F4"), Text("8"), True),
        (Click(1, 1), Key("Enter"), True),
        (Click(1, 1), Click(1, 1), False),
        (Key("shift+ArrowDown"), Key("Delete"), False),
        (Key("ctrl", "down"), Key("a"), False),
        (Key("ctrl+s"), Wait(1), False),
        (None, Key("Enter"), False),
    ],
)
def test_a_batch_waits_only_after_what_may_open_something(before, action, waits):
    assert _must_wait(before, action) is waits


def test_steps_are_quoted_as_for_a_shell_and_a_quote_may_span_lines():
    script = "# it's a remark\r\n\r\nfill --label 'Full name' 'a\t$b\n#c'\r\nuncheck --ref e1\n"
    assert [batches._parse(*line) for line in quoting.lines(script)] == [
        Fill("a\t$b\n#c", label="Full name"),
        Set(checked=False, ref="e1"),
    ]
    with pytest.raises(UsageError, match="Line 2 has a quote that is never closed"):
        list(quoting.lines("key a\ntype it's\nkey b"))


@pytest.mark.parametrize(
    "line",
    [r"""a $'b\tc\n\'\\' "d\"\\\n\$" e\ f'g'"h" '' a#b # c""", "a \\\n b\\\nc é\u00a0x", "'$A$1' $ a$"],
)
def test_a_line_has_the_words_that_bash_finds(line):
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"], text=True).split("\0")[:-1]
    assert list(quoting.lines(line)) == [(1, words)]


def test_text_for_a_range_must_have_its_shape():
    assert Fill("1\t2\n3\t4\n", cells="B2:C3")
    for text, area in ("=A1", "B2:B9"), ("1\t2", "C2:B2"):
        with pytest.raises(UsageError, match="lines of"):
            Fill(text, cells=area)
