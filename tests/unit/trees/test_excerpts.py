"""Parts of the tree, on recorded apps: by text, in front, changed, brief and limited."""

import re

import pytest
from msgspec import structs

import seatproxy
from seatproxy.server.widgets.atspi import methods
from seatproxy.server.widgets.atspi.methods import State
from tests.unit.trees.player import Player


def lines(tree):
    return re.sub(r" \[e\d+\]| \(\d+,\d+ \d+x\d+\)", "", tree).split("\n")


def test_find_gives_the_matches_under_what_holds_them():
    assert lines(Player("calc-dialog").tree(find="DECIMAL")) == [
        'dialog "Format Cells" modal',
        '  tab "Numbers" selected',
        '    group "Options"',
        '      text "Decimal places:"',
        '      spinbutton "Decimal places:"',
        '... only part was read of table "Sheet Costs"',
    ]


def test_find_takes_a_role_a_value_or_a_pattern_and_a_label_brings_its_field():
    app = Player("gtk4-hazards")
    assert lines(app.tree(find="Volume"))[1:] == ['  text "Volume"', '  slider value="0"']
    assert lines(app.tree(find="slider"))[1:] == ['  slider value="0"']
    assert lines(app.tree(find=re.compile(r"^0\.0+$")))[1:] == ['  spinbutton value="0.00"']


def test_find_reaches_a_row_that_the_whole_tree_only_counts():
    app = Player("quick-list")
    assert '"Row 18"' not in app.tree()
    assert 'listitem "Row 18"' in app.locator("list").tree(find="row 18")


def test_find_with_no_match_says_what_was_not_read():
    first, second, *_ = lines(Player("calc-sheet").tree(find="Far"))
    assert first == "... nothing that was read matches 'Far'"
    assert second.startswith('... table "Sheet Costs": cut:')


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("calc-dialog", '"Thousands separator"', "menubar"),
        ("mousepad-dialog", '"Wrap around"', "menubar"),
        ("quick-dialog", '"OK"', '"Delete all"'),
        ("swing-menu", '"Beta"', '"editor"'),
        *((f"{kit}-popup", '"Alpha"', '"Save"') for kit in ("gtk3", "gtk4", "qt6", "chromium", "firefox")),
    ],
)
def test_front_is_the_open_menu_or_the_dialog(name, inside, outside):
    app = Player(name)
    assert outside in app.tree()
    assert inside in app.tree(front=True)
    assert outside not in app.tree(front=True)


def test_front_is_everything_when_nothing_is_open():
    app = Player("gtk3-form")
    assert app.tree(front=True) == app.tree()


def test_changes_are_told_once_with_what_was_there_before():
    app = Player("gtk3-form")
    box, button, label = app.node("checkbox"), app.node("button", "Save"), app.node("text", "Unsaved")
    states = app.ask(button.address, methods.STATE)
    app.tree(limit=0)
    app.move(box, 0, 3)
    assert app.tree(changed=True) == ""
    app.set_state(box, State.CHECKED)
    app.answer(label, methods.NAME, "Saved")
    app.set_state(button, State.DEFUNCT)
    assert lines(app.tree(changed=True)) == [
        '~ checkbox "Subscribe" checked (was not checked)',
        '~ text "Saved" (was "Unsaved")',
        '- button "Save"',
    ]
    assert app.tree(changed=True) == ""
    app.answer(button, methods.STATE, states)
    assert lines(app.tree(changed=True)) == ['+ button "Save"']


def test_a_dialog_that_goes_is_one_line_and_one_that_comes_is_listed_whole():
    app = Player("quick-dialog")
    dialog = app.node("dialog")
    states = app.ask(dialog.address, methods.STATE)
    app.tree()
    app.set_state(dialog, State.DEFUNCT)
    assert app.tree(changed=True) == '- dialog "Sure?"'
    app.answer(dialog, methods.STATE, states)
    assert lines(app.tree(changed=True, brief=True)) == ['+ dialog "Sure?" focused', '+  button "OK"']


def test_a_brief_tree_is_in_reading_order_and_keeps_every_named_control():
    app = Player("calc-dialog")
    full, brief = app.tree(), app.tree(brief=True)
    order = ["menubar", '"Standard"', '"Formatting"', '"A1"="Item"', "status", '"Category"', '"Format"']
    order += ['"Decimal places:"', '"Leading zeroes:"="1"', '"Reset"', '"Cancel"', '"OK"']
    assert sorted(order, key=brief.rindex) == order
    controls = re.findall(r'(?:button|checkbox|cell|tab|menu) ".*(\[e\d+\])', full)
    assert len(controls) > 100
    assert [ref for ref in controls if ref not in brief] == []
    assert len(brief) < 0.55 * len(full)


def test_a_closed_row_says_so():
    assert 'cell "Fruit" collapsed' in Player("gtk3-controls").tree()


def test_a_limit_counts_the_lines_that_it_cuts():
    app = Player("gtk4-hazards")
    assert app.tree(limit=2).split("\n") == [*app.tree().split("\n")[:2], "... 11 more lines"]
    with pytest.raises(seatproxy.UsageError, match="limit must be"):
        app.tree(limit=-1)


def test_a_window_that_only_left_the_frame_has_not_gone():
    app = Player("mousepad-dialog")
    app.tree()
    scene = app.scene
    app.scene = structs.replace(scene, places=scene.places[:1])
    assert app.tree(changed=True) == ""
    app.scene = structs.replace(
        app.scene, windows=[n for n in scene.windows if n.title != "Find and Replace"]
    )
    assert app.tree(changed=True) == '- dialog "Find and Replace"'
